UCLA pl 1.0

m0	0	0	: N
m1	4	0	: N
m2	1	0	: N
m3	2	0	: N
m4	3	0	: N

UCLA pl 1.0

m0	3	1	: N
m1	2	2	: N
m2	1	3	: N
m3	1	0	: N
m4	0	0	: N
m5	3	3	: N
m6	0	2	: N
m7	0	3	: N
m8	3	0	: N
m9	0	1	: N
m10	2	0	: N
m11	1	1	: N
m12	2	1	: N
m13	1	2	: N
m14	3	2	: N
m15	2	3	: N

UCLA pl 1.0

m0	2	2	: N
m1	0	3	: N
m2	1	0	: N
m3	3	2	: N
m4	1	2	: N
m5	0	2	: N
m6	1	1	: N
m7	0	1	: N
m8	3	1	: N
m9	3	0	: N
m10	3	3	: N
m11	2	1	: N
m12	2	3	: N
m13	2	0	: N
m14	1	3	: N
m15	0	0	: N

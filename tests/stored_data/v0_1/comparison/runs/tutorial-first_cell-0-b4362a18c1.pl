UCLA pl 1.0

m0	0	0	: N
m1	1	3	: N
m2	2	2	: N
m3	1	0	: N
m4	2	1	: N
m5	0	3	: N
m6	0	2	: N
m7	1	2	: N
m8	0	1	: N
m9	3	3	: N
m10	2	0	: N
m11	1	1	: N
m12	3	0	: N
m13	3	1	: N
m14	2	3	: N
m15	3	2	: N

UCLA pl 1.0

m0	0	1	: N
m1	2	3	: N
m2	1	0	: N
m3	3	1	: N
m4	1	1	: N
m5	1	3	: N
m6	2	1	: N
m7	3	3	: N
m8	3	2	: N
m9	3	0	: N
m10	1	2	: N
m11	0	3	: N
m12	0	2	: N
m13	0	0	: N
m14	2	2	: N
m15	2	0	: N

UCLA pl 1.0

m0	2	2	: N
m1	0	3	: N
m2	1	2	: N
m3	2	0	: N
m4	3	2	: N
m5	1	3	: N
m6	3	3	: N
m7	3	1	: N
m8	3	0	: N
m9	0	1	: N
m10	1	1	: N
m11	0	2	: N
m12	1	0	: N
m13	2	3	: N
m14	0	0	: N
m15	2	1	: N

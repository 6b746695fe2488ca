UCLA pl 1.0

m0	2	1	: N
m1	2	0	: N
m2	3	2	: N
m3	0	1	: N
m4	0	2	: N
m5	3	0	: N
m6	3	3	: N
m7	2	3	: N
m8	2	2	: N
m9	0	3	: N
m10	1	1	: N
m11	1	2	: N
m12	0	0	: N
m13	1	3	: N
m14	1	0	: N
m15	3	1	: N

UCLA pl 1.0

m0	2	0	: N
m1	2	2	: N
m2	1	0	: N
m3	3	0	: N
m4	2	3	: N
m5	1	2	: N
m6	0	1	: N
m7	0	3	: N
m8	3	2	: N
m9	3	1	: N
m10	0	2	: N
m11	2	1	: N
m12	1	1	: N
m13	1	3	: N
m14	0	0	: N
m15	3	3	: N

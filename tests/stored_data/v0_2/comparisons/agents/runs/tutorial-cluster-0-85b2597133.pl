UCLA pl 1.0

m0	1	1	: N
m1	1	3	: N
m2	0	0	: N
m3	2	1	: N
m4	3	1	: N
m5	2	3	: N
m6	1	0	: N
m7	2	0	: N
m8	0	2	: N
m9	0	1	: N
m10	1	2	: N
m11	2	2	: N
m12	3	2	: N
m13	0	3	: N
m14	3	3	: N
m15	3	0	: N

UCLA pl 1.0

m0	3	2	: N
m1	0	2	: N
m2	0	0	: N
m3	2	2	: N
m4	2	1	: N
m5	0	3	: N
m6	2	0	: N
m7	1	0	: N
m8	1	2	: N
m9	1	1	: N
m10	2	3	: N
m11	3	1	: N
m12	3	3	: N
m13	3	0	: N
m14	1	3	: N
m15	0	1	: N

UCLA pl 1.0

m0	3	3	: N
m1	2	1	: N
m2	1	1	: N
m3	1	2	: N
m4	0	3	: N
m5	2	3	: N
m6	1	0	: N
m7	0	0	: N
m8	1	3	: N
m9	3	0	: N
m10	0	2	: N
m11	2	2	: N
m12	2	0	: N
m13	3	1	: N
m14	0	1	: N
m15	3	2	: N

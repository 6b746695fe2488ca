UCLA pl 1.0

m0	1	3	: N
m1	1	1	: N
m2	3	0	: N
m3	0	3	: N
m4	2	2	: N
m5	1	0	: N
m6	2	1	: N
m7	3	1	: N
m8	1	2	: N
m9	3	2	: N
m10	0	2	: N
m11	2	3	: N
m12	0	1	: N
m13	3	3	: N
m14	0	0	: N
m15	2	0	: N

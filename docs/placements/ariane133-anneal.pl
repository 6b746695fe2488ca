UCLA pl 1.0

clk_i	0.035	350.07	: N /FIXED
rst_ni	0.035	353.71	: N /FIXED
boot_addr_i[63]	0.035	357.35	: N /FIXED
boot_addr_i[62]	0.035	360.99	: N /FIXED
boot_addr_i[61]	0.035	364.63	: N /FIXED
boot_addr_i[60]	0.035	368.27	: N /FIXED
boot_addr_i[59]	0.035	371.91	: N /FIXED
boot_addr_i[58]	0.035	375.55	: N /FIXED
boot_addr_i[57]	0.035	379.33	: N /FIXED
boot_addr_i[56]	0.035	382.97	: N /FIXED
boot_addr_i[55]	0.035	386.61	: N /FIXED
boot_addr_i[54]	0.035	390.25	: N /FIXED
boot_addr_i[53]	0.035	393.89	: N /FIXED
boot_addr_i[52]	0.035	397.53	: N /FIXED
boot_addr_i[51]	0.035	401.17	: N /FIXED
boot_addr_i[50]	0.035	404.81	: N /FIXED
boot_addr_i[49]	0.035	408.59	: N /FIXED
boot_addr_i[48]	0.035	412.23	: N /FIXED
boot_addr_i[47]	0.035	415.87	: N /FIXED
boot_addr_i[46]	0.035	419.51	: N /FIXED
boot_addr_i[45]	0.035	423.15	: N /FIXED
boot_addr_i[44]	0.035	426.79	: N /FIXED
boot_addr_i[43]	0.035	430.43	: N /FIXED
boot_addr_i[42]	0.035	434.07	: N /FIXED
boot_addr_i[41]	0.035	437.85	: N /FIXED
boot_addr_i[40]	0.035	441.49	: N /FIXED
boot_addr_i[39]	0.035	445.13	: N /FIXED
boot_addr_i[38]	0.035	448.77	: N /FIXED
boot_addr_i[37]	0.035	452.41	: N /FIXED
boot_addr_i[36]	0.035	456.05	: N /FIXED
boot_addr_i[35]	0.035	459.69	: N /FIXED
boot_addr_i[34]	0.035	463.47	: N /FIXED
boot_addr_i[33]	0.035	467.11	: N /FIXED
boot_addr_i[32]	0.035	470.75	: N /FIXED
boot_addr_i[31]	0.035	474.39	: N /FIXED
boot_addr_i[30]	0.035	478.03	: N /FIXED
boot_addr_i[29]	0.035	481.67	: N /FIXED
boot_addr_i[28]	0.035	485.31	: N /FIXED
boot_addr_i[27]	0.035	488.95	: N /FIXED
boot_addr_i[26]	0.035	492.73	: N /FIXED
boot_addr_i[25]	0.035	496.37	: N /FIXED
boot_addr_i[24]	0.035	500.01	: N /FIXED
boot_addr_i[23]	0.035	503.65	: N /FIXED
boot_addr_i[22]	0.035	507.29	: N /FIXED
boot_addr_i[21]	0.035	510.93	: N /FIXED
boot_addr_i[20]	0.035	514.57	: N /FIXED
boot_addr_i[19]	0.035	518.21	: N /FIXED
boot_addr_i[18]	0.035	521.99	: N /FIXED
boot_addr_i[17]	0.035	525.63	: N /FIXED
boot_addr_i[16]	0.035	529.27	: N /FIXED
boot_addr_i[15]	0.035	532.91	: N /FIXED
boot_addr_i[14]	0.035	536.55	: N /FIXED
boot_addr_i[13]	0.035	540.19	: N /FIXED
boot_addr_i[12]	0.035	543.83	: N /FIXED
boot_addr_i[11]	0.035	547.61	: N /FIXED
boot_addr_i[10]	0.035	551.25	: N /FIXED
boot_addr_i[9]	0.035	554.89	: N /FIXED
boot_addr_i[8]	0.035	558.53	: N /FIXED
boot_addr_i[7]	0.035	562.17	: N /FIXED
boot_addr_i[6]	0.035	565.81	: N /FIXED
boot_addr_i[5]	0.035	569.45	: N /FIXED
boot_addr_i[4]	0.035	573.09	: N /FIXED
boot_addr_i[3]	0.035	576.87	: N /FIXED
boot_addr_i[2]	0.035	580.51	: N /FIXED
boot_addr_i[1]	0.035	584.15	: N /FIXED
boot_addr_i[0]	0.035	587.79	: N /FIXED
hart_id_i[63]	0.035	591.43	: N /FIXED
hart_id_i[62]	0.035	595.07	: N /FIXED
hart_id_i[61]	0.035	598.71	: N /FIXED
hart_id_i[60]	0.035	602.35	: N /FIXED
hart_id_i[59]	0.035	606.13	: N /FIXED
hart_id_i[58]	0.035	609.77	: N /FIXED
hart_id_i[57]	0.035	613.41	: N /FIXED
hart_id_i[56]	0.035	617.05	: N /FIXED
hart_id_i[55]	0.035	620.69	: N /FIXED
hart_id_i[54]	0.035	624.33	: N /FIXED
hart_id_i[53]	0.035	627.97	: N /FIXED
hart_id_i[52]	0.035	631.75	: N /FIXED
hart_id_i[51]	0.035	635.39	: N /FIXED
hart_id_i[50]	0.035	639.03	: N /FIXED
hart_id_i[49]	0.035	642.67	: N /FIXED
hart_id_i[48]	0.035	646.31	: N /FIXED
hart_id_i[47]	0.035	649.95	: N /FIXED
hart_id_i[46]	0.035	653.59	: N /FIXED
hart_id_i[45]	0.035	657.23	: N /FIXED
hart_id_i[44]	0.035	661.01	: N /FIXED
hart_id_i[43]	0.035	664.65	: N /FIXED
hart_id_i[42]	0.035	668.29	: N /FIXED
hart_id_i[41]	0.035	671.93	: N /FIXED
hart_id_i[40]	0.035	675.57	: N /FIXED
hart_id_i[39]	0.035	679.21	: N /FIXED
hart_id_i[38]	0.035	682.85	: N /FIXED
hart_id_i[37]	0.035	686.49	: N /FIXED
hart_id_i[36]	0.035	690.27	: N /FIXED
hart_id_i[35]	0.035	693.91	: N /FIXED
hart_id_i[34]	0.035	697.55	: N /FIXED
hart_id_i[33]	0.035	701.19	: N /FIXED
hart_id_i[32]	0.035	704.83	: N /FIXED
hart_id_i[31]	0.035	708.47	: N /FIXED
hart_id_i[30]	0.035	712.11	: N /FIXED
hart_id_i[29]	0.035	715.89	: N /FIXED
hart_id_i[28]	0.035	719.53	: N /FIXED
hart_id_i[27]	0.035	723.17	: N /FIXED
hart_id_i[26]	0.035	726.81	: N /FIXED
hart_id_i[25]	0.035	730.45	: N /FIXED
hart_id_i[24]	0.035	734.09	: N /FIXED
hart_id_i[23]	0.035	737.73	: N /FIXED
hart_id_i[22]	0.035	741.37	: N /FIXED
hart_id_i[21]	0.035	745.15	: N /FIXED
hart_id_i[20]	0.035	748.79	: N /FIXED
hart_id_i[19]	0.035	752.43	: N /FIXED
hart_id_i[18]	0.035	756.07	: N /FIXED
hart_id_i[17]	0.035	759.71	: N /FIXED
hart_id_i[16]	0.035	763.35	: N /FIXED
hart_id_i[15]	0.035	766.99	: N /FIXED
hart_id_i[14]	0.035	770.63	: N /FIXED
hart_id_i[13]	0.035	774.41	: N /FIXED
hart_id_i[12]	0.035	778.05	: N /FIXED
hart_id_i[11]	0.035	781.69	: N /FIXED
hart_id_i[10]	0.035	785.33	: N /FIXED
hart_id_i[9]	0.035	788.97	: N /FIXED
hart_id_i[8]	0.035	792.61	: N /FIXED
hart_id_i[7]	0.035	796.25	: N /FIXED
hart_id_i[6]	0.035	799.89	: N /FIXED
hart_id_i[5]	0.035	803.67	: N /FIXED
hart_id_i[4]	0.035	807.31	: N /FIXED
hart_id_i[3]	0.035	810.95	: N /FIXED
hart_id_i[2]	0.035	814.59	: N /FIXED
hart_id_i[1]	0.035	818.23	: N /FIXED
hart_id_i[0]	0.035	821.87	: N /FIXED
irq_i[1]	0.035	825.51	: N /FIXED
irq_i[0]	0.035	829.29	: N /FIXED
ipi_i	0.035	832.93	: N /FIXED
time_irq_i	0.035	836.57	: N /FIXED
debug_req_i	0.035	840.21	: N /FIXED
axi_req_o[277]	0.035	843.85	: N /FIXED
axi_req_o[276]	0.035	847.49	: N /FIXED
axi_req_o[275]	0.035	851.13	: N /FIXED
axi_req_o[274]	0.035	854.77	: N /FIXED
axi_req_o[273]	0.035	858.55	: N /FIXED
axi_req_o[272]	0.035	862.19	: N /FIXED
axi_req_o[271]	0.035	865.83	: N /FIXED
axi_req_o[270]	0.035	869.47	: N /FIXED
axi_req_o[269]	0.035	873.11	: N /FIXED
axi_req_o[268]	0.035	876.75	: N /FIXED
axi_req_o[267]	0.035	880.39	: N /FIXED
axi_req_o[266]	0.035	884.03	: N /FIXED
axi_req_o[265]	0.035	887.81	: N /FIXED
axi_req_o[264]	0.035	891.45	: N /FIXED
axi_req_o[263]	0.035	895.09	: N /FIXED
axi_req_o[262]	0.035	898.73	: N /FIXED
axi_req_o[261]	0.035	902.37	: N /FIXED
axi_req_o[260]	0.035	906.01	: N /FIXED
axi_req_o[259]	0.035	909.65	: N /FIXED
axi_req_o[258]	0.035	913.43	: N /FIXED
axi_req_o[257]	0.035	917.07	: N /FIXED
axi_req_o[256]	0.035	920.71	: N /FIXED
axi_req_o[255]	0.035	924.35	: N /FIXED
axi_req_o[254]	0.035	927.99	: N /FIXED
axi_req_o[253]	0.035	931.63	: N /FIXED
axi_req_o[252]	0.035	935.27	: N /FIXED
axi_req_o[251]	0.035	938.91	: N /FIXED
axi_req_o[250]	0.035	942.69	: N /FIXED
axi_req_o[249]	0.035	946.33	: N /FIXED
axi_req_o[248]	0.035	949.97	: N /FIXED
axi_req_o[247]	0.035	953.61	: N /FIXED
axi_req_o[246]	0.035	957.25	: N /FIXED
axi_req_o[245]	0.035	960.89	: N /FIXED
axi_req_o[244]	0.035	964.53	: N /FIXED
axi_req_o[243]	0.035	968.17	: N /FIXED
axi_req_o[242]	0.035	971.95	: N /FIXED
axi_req_o[241]	0.035	975.59	: N /FIXED
axi_req_o[240]	0.035	979.23	: N /FIXED
axi_req_o[239]	0.035	982.87	: N /FIXED
axi_req_o[238]	0.035	986.51	: N /FIXED
axi_req_o[237]	0.035	990.15	: N /FIXED
axi_req_o[236]	0.035	993.79	: N /FIXED
axi_req_o[235]	0.035	997.57	: N /FIXED
axi_req_o[234]	0.035	1001.21	: N /FIXED
axi_req_o[233]	0.035	1004.85	: N /FIXED
axi_req_o[232]	0.035	1008.49	: N /FIXED
axi_req_o[231]	0.035	1012.13	: N /FIXED
axi_req_o[230]	0.035	1015.77	: N /FIXED
axi_req_o[229]	0.035	1019.41	: N /FIXED
axi_req_o[228]	0.035	1023.05	: N /FIXED
axi_req_o[227]	0.035	1026.83	: N /FIXED
axi_req_o[226]	0.035	1030.47	: N /FIXED
axi_req_o[225]	0.035	1034.11	: N /FIXED
axi_req_o[224]	0.035	1037.75	: N /FIXED
axi_req_o[223]	0.035	1041.39	: N /FIXED
axi_req_o[222]	0.035	1045.03	: N /FIXED
axi_req_o[221]	0.035	1048.67	: N /FIXED
axi_req_o[220]	0.035	1052.31	: N /FIXED
axi_req_o[219]	0.035	1056.09	: N /FIXED
axi_req_o[218]	0.035	1059.73	: N /FIXED
axi_req_o[217]	0.035	1063.37	: N /FIXED
axi_req_o[216]	0.035	1067.01	: N /FIXED
axi_req_o[215]	0.035	1070.65	: N /FIXED
axi_req_o[214]	0.035	1074.29	: N /FIXED
axi_req_o[213]	0.035	1077.93	: N /FIXED
axi_req_o[212]	0.035	1081.71	: N /FIXED
axi_req_o[211]	0.035	1085.35	: N /FIXED
axi_req_o[210]	0.035	1088.99	: N /FIXED
axi_req_o[209]	0.035	1092.63	: N /FIXED
axi_req_o[208]	0.035	1096.27	: N /FIXED
axi_req_o[207]	0.035	1099.91	: N /FIXED
axi_req_o[206]	0.035	1103.55	: N /FIXED
axi_req_o[205]	0.035	1107.19	: N /FIXED
axi_req_o[204]	0.035	1110.97	: N /FIXED
axi_req_o[203]	0.035	1114.61	: N /FIXED
axi_req_o[202]	0.035	1118.25	: N /FIXED
axi_req_o[201]	0.035	1121.89	: N /FIXED
axi_req_o[200]	0.035	1125.53	: N /FIXED
axi_req_o[199]	0.035	1129.17	: N /FIXED
axi_req_o[198]	0.035	1132.81	: N /FIXED
axi_req_o[197]	0.035	1136.45	: N /FIXED
axi_req_o[196]	0.035	1140.23	: N /FIXED
axi_req_o[195]	0.035	1143.87	: N /FIXED
axi_req_o[194]	0.035	1147.51	: N /FIXED
axi_req_o[193]	0.035	1151.15	: N /FIXED
axi_req_o[192]	0.035	1154.79	: N /FIXED
axi_req_o[191]	0.035	1158.43	: N /FIXED
axi_req_o[190]	0.035	1162.07	: N /FIXED
axi_req_o[189]	0.035	1165.71	: N /FIXED
axi_req_o[188]	0.035	1169.49	: N /FIXED
axi_req_o[187]	0.035	1173.13	: N /FIXED
axi_req_o[186]	0.035	1176.77	: N /FIXED
axi_req_o[185]	0.035	1180.41	: N /FIXED
axi_req_o[184]	0.035	1184.05	: N /FIXED
axi_req_o[183]	0.035	1187.69	: N /FIXED
axi_req_o[182]	0.035	1191.33	: N /FIXED
axi_req_o[181]	0.035	1195.11	: N /FIXED
axi_req_o[180]	0.035	1198.75	: N /FIXED
axi_req_o[179]	0.035	1202.39	: N /FIXED
axi_req_o[178]	0.035	1206.03	: N /FIXED
axi_req_o[177]	0.035	1209.67	: N /FIXED
axi_req_o[176]	0.035	1213.31	: N /FIXED
axi_req_o[175]	0.035	1216.95	: N /FIXED
axi_req_o[174]	0.035	1220.59	: N /FIXED
axi_req_o[173]	0.035	1224.23	: N /FIXED
axi_req_o[172]	0.035	1228.01	: N /FIXED
axi_req_o[171]	0.035	1231.65	: N /FIXED
axi_req_o[170]	0.035	1235.29	: N /FIXED
axi_req_o[169]	0.035	1238.93	: N /FIXED
axi_req_o[168]	0.035	1242.57	: N /FIXED
axi_req_o[167]	0.035	1246.21	: N /FIXED
axi_req_o[166]	0.035	1249.85	: N /FIXED
axi_req_o[165]	0.07	350.07	: N /FIXED
axi_req_o[164]	0.07	353.71	: N /FIXED
axi_req_o[163]	0.07	357.35	: N /FIXED
axi_req_o[162]	0.07	360.99	: N /FIXED
axi_req_o[161]	0.07	364.63	: N /FIXED
axi_req_o[160]	0.07	368.27	: N /FIXED
axi_req_o[159]	0.07	371.91	: N /FIXED
axi_req_o[158]	0.07	375.55	: N /FIXED
axi_req_o[157]	0.07	379.19	: N /FIXED
axi_req_o[156]	0.07	382.83	: N /FIXED
axi_req_o[155]	0.07	386.47	: N /FIXED
axi_req_o[154]	0.07	390.11	: N /FIXED
axi_req_o[153]	0.07	393.75	: N /FIXED
axi_req_o[152]	0.07	397.39	: N /FIXED
axi_req_o[151]	0.07	401.03	: N /FIXED
axi_req_o[150]	0.07	404.67	: N /FIXED
axi_req_o[149]	0.07	408.31	: N /FIXED
axi_req_o[148]	0.07	411.95	: N /FIXED
axi_req_o[147]	0.07	415.59	: N /FIXED
axi_req_o[146]	0.07	419.23	: N /FIXED
axi_req_o[145]	0.07	422.87	: N /FIXED
axi_req_o[144]	0.07	426.51	: N /FIXED
axi_req_o[143]	0.07	430.15	: N /FIXED
axi_req_o[142]	0.07	433.79	: N /FIXED
axi_req_o[141]	0.07	437.43	: N /FIXED
axi_req_o[140]	0.07	441.07	: N /FIXED
axi_req_o[139]	0.07	444.71	: N /FIXED
axi_req_o[138]	0.07	448.35	: N /FIXED
axi_req_o[137]	0.07	451.99	: N /FIXED
axi_req_o[136]	0.07	455.63	: N /FIXED
axi_req_o[135]	0.07	459.27	: N /FIXED
axi_req_o[134]	0.07	462.91	: N /FIXED
axi_req_o[133]	0.07	466.55	: N /FIXED
axi_req_o[132]	0.07	470.19	: N /FIXED
axi_req_o[131]	0.07	473.83	: N /FIXED
axi_req_o[130]	0.07	477.47	: N /FIXED
axi_req_o[129]	0.07	481.11	: N /FIXED
axi_req_o[128]	0.07	484.75	: N /FIXED
axi_req_o[127]	0.07	488.39	: N /FIXED
axi_req_o[126]	0.07	492.03	: N /FIXED
axi_req_o[125]	0.07	495.67	: N /FIXED
axi_req_o[124]	0.07	499.31	: N /FIXED
axi_req_o[123]	0.07	503.09	: N /FIXED
axi_req_o[122]	0.07	506.73	: N /FIXED
axi_req_o[121]	0.07	510.37	: N /FIXED
axi_req_o[120]	0.07	514.01	: N /FIXED
axi_req_o[119]	0.07	517.65	: N /FIXED
axi_req_o[118]	0.07	521.29	: N /FIXED
axi_req_o[117]	0.07	524.93	: N /FIXED
axi_req_o[116]	0.07	528.57	: N /FIXED
axi_req_o[115]	0.07	532.21	: N /FIXED
axi_req_o[114]	0.07	535.85	: N /FIXED
axi_req_o[113]	0.07	539.49	: N /FIXED
axi_req_o[112]	0.07	543.13	: N /FIXED
axi_req_o[111]	0.07	546.77	: N /FIXED
axi_req_o[110]	0.07	550.41	: N /FIXED
axi_req_o[109]	0.07	554.05	: N /FIXED
axi_req_o[108]	0.07	557.69	: N /FIXED
axi_req_o[107]	0.07	561.33	: N /FIXED
axi_req_o[106]	0.07	564.97	: N /FIXED
axi_req_o[105]	0.07	568.61	: N /FIXED
axi_req_o[104]	0.07	572.25	: N /FIXED
axi_req_o[103]	0.07	575.89	: N /FIXED
axi_req_o[102]	0.07	579.53	: N /FIXED
axi_req_o[101]	0.07	583.17	: N /FIXED
axi_req_o[100]	0.07	586.81	: N /FIXED
axi_req_o[99]	0.07	590.45	: N /FIXED
axi_req_o[98]	0.07	594.09	: N /FIXED
axi_req_o[97]	0.07	597.73	: N /FIXED
axi_req_o[96]	0.07	601.37	: N /FIXED
axi_req_o[95]	0.07	605.01	: N /FIXED
axi_req_o[94]	0.07	608.65	: N /FIXED
axi_req_o[93]	0.07	612.29	: N /FIXED
axi_req_o[92]	0.07	615.93	: N /FIXED
axi_req_o[91]	0.07	619.57	: N /FIXED
axi_req_o[90]	0.07	623.21	: N /FIXED
axi_req_o[89]	0.07	626.85	: N /FIXED
axi_req_o[88]	0.07	630.49	: N /FIXED
axi_req_o[87]	0.07	634.13	: N /FIXED
axi_req_o[86]	0.07	637.77	: N /FIXED
axi_req_o[85]	0.07	641.41	: N /FIXED
axi_req_o[84]	0.07	645.05	: N /FIXED
axi_req_o[83]	0.07	648.69	: N /FIXED
axi_req_o[82]	0.07	652.47	: N /FIXED
axi_req_o[81]	0.07	656.11	: N /FIXED
axi_req_o[80]	0.07	659.75	: N /FIXED
axi_req_o[79]	0.07	663.39	: N /FIXED
axi_req_o[78]	0.07	667.03	: N /FIXED
axi_req_o[77]	0.07	670.67	: N /FIXED
axi_req_o[76]	0.07	674.31	: N /FIXED
axi_req_o[75]	0.07	677.95	: N /FIXED
axi_req_o[74]	0.07	681.59	: N /FIXED
axi_req_o[73]	0.07	685.23	: N /FIXED
axi_req_o[72]	0.07	688.87	: N /FIXED
axi_req_o[71]	0.07	692.51	: N /FIXED
axi_req_o[70]	0.07	696.15	: N /FIXED
axi_req_o[69]	0.07	699.79	: N /FIXED
axi_req_o[68]	0.07	703.43	: N /FIXED
axi_req_o[67]	0.07	707.07	: N /FIXED
axi_req_o[66]	0.07	710.71	: N /FIXED
axi_req_o[65]	0.07	714.35	: N /FIXED
axi_req_o[64]	0.07	717.99	: N /FIXED
axi_req_o[63]	0.07	721.63	: N /FIXED
axi_req_o[62]	0.07	725.27	: N /FIXED
axi_req_o[61]	0.07	728.91	: N /FIXED
axi_req_o[60]	0.07	732.55	: N /FIXED
axi_req_o[59]	0.07	736.19	: N /FIXED
axi_req_o[58]	0.07	739.83	: N /FIXED
axi_req_o[57]	0.07	743.47	: N /FIXED
axi_req_o[56]	0.07	747.11	: N /FIXED
axi_req_o[55]	0.07	750.75	: N /FIXED
axi_req_o[54]	0.07	754.39	: N /FIXED
axi_req_o[53]	0.07	758.03	: N /FIXED
axi_req_o[52]	0.07	761.67	: N /FIXED
axi_req_o[51]	0.07	765.31	: N /FIXED
axi_req_o[50]	0.07	768.95	: N /FIXED
axi_req_o[49]	0.07	772.59	: N /FIXED
axi_req_o[48]	0.07	776.23	: N /FIXED
axi_req_o[47]	0.07	779.87	: N /FIXED
axi_req_o[46]	0.07	783.51	: N /FIXED
axi_req_o[45]	0.07	787.15	: N /FIXED
axi_req_o[44]	0.07	790.79	: N /FIXED
axi_req_o[43]	0.07	794.43	: N /FIXED
axi_req_o[42]	0.07	798.07	: N /FIXED
axi_req_o[41]	0.07	801.85	: N /FIXED
axi_req_o[40]	0.07	805.49	: N /FIXED
axi_req_o[39]	0.07	809.13	: N /FIXED
axi_req_o[38]	0.07	812.77	: N /FIXED
axi_req_o[37]	0.07	816.41	: N /FIXED
axi_req_o[36]	0.07	820.05	: N /FIXED
axi_req_o[35]	0.07	823.69	: N /FIXED
axi_req_o[34]	0.07	827.33	: N /FIXED
axi_req_o[33]	0.07	830.97	: N /FIXED
axi_req_o[32]	0.07	834.61	: N /FIXED
axi_req_o[31]	0.07	838.25	: N /FIXED
axi_req_o[30]	0.07	841.89	: N /FIXED
axi_req_o[29]	0.07	845.53	: N /FIXED
axi_req_o[28]	0.07	849.17	: N /FIXED
axi_req_o[27]	0.07	852.81	: N /FIXED
axi_req_o[26]	0.07	856.45	: N /FIXED
axi_req_o[25]	0.07	860.09	: N /FIXED
axi_req_o[24]	0.07	863.73	: N /FIXED
axi_req_o[23]	0.07	867.51	: N /FIXED
axi_req_o[22]	0.07	871.01	: N /FIXED
axi_req_o[21]	0.07	874.65	: N /FIXED
axi_req_o[20]	0.07	878.29	: N /FIXED
axi_req_o[19]	0.07	881.93	: N /FIXED
axi_req_o[18]	0.07	885.57	: N /FIXED
axi_req_o[17]	0.07	889.21	: N /FIXED
axi_req_o[16]	0.07	892.85	: N /FIXED
axi_req_o[15]	0.07	896.49	: N /FIXED
axi_req_o[14]	0.07	900.13	: N /FIXED
axi_req_o[13]	0.07	903.77	: N /FIXED
axi_req_o[12]	0.07	907.41	: N /FIXED
axi_req_o[11]	0.07	911.05	: N /FIXED
axi_req_o[10]	0.07	914.69	: N /FIXED
axi_req_o[9]	0.07	918.33	: N /FIXED
axi_req_o[8]	0.07	921.97	: N /FIXED
axi_req_o[7]	0.07	925.75	: N /FIXED
axi_req_o[6]	0.07	929.11	: N /FIXED
axi_req_o[5]	0.07	932.89	: N /FIXED
axi_req_o[4]	0.07	936.53	: N /FIXED
axi_req_o[3]	0.07	940.17	: N /FIXED
axi_req_o[2]	0.07	943.81	: N /FIXED
axi_req_o[1]	0.07	947.45	: N /FIXED
axi_req_o[0]	0.07	951.23	: N /FIXED
axi_resp_i[81]	0.07	954.87	: N /FIXED
axi_resp_i[80]	0.07	958.51	: N /FIXED
axi_resp_i[79]	0.07	962.15	: N /FIXED
axi_resp_i[78]	0.07	965.79	: N /FIXED
axi_resp_i[77]	0.07	969.43	: N /FIXED
axi_resp_i[76]	0.07	973.07	: N /FIXED
axi_resp_i[75]	0.07	976.71	: N /FIXED
axi_resp_i[74]	0.07	980.35	: N /FIXED
axi_resp_i[73]	0.07	983.99	: N /FIXED
axi_resp_i[72]	0.07	987.63	: N /FIXED
axi_resp_i[71]	0.07	991.27	: N /FIXED
axi_resp_i[70]	0.07	994.91	: N /FIXED
axi_resp_i[69]	0.07	998.55	: N /FIXED
axi_resp_i[68]	0.07	1002.19	: N /FIXED
axi_resp_i[67]	0.07	1005.83	: N /FIXED
axi_resp_i[66]	0.07	1009.47	: N /FIXED
axi_resp_i[65]	0.07	1013.11	: N /FIXED
axi_resp_i[64]	0.07	1016.75	: N /FIXED
axi_resp_i[63]	0.07	1020.39	: N /FIXED
axi_resp_i[62]	0.07	1024.03	: N /FIXED
axi_resp_i[61]	0.07	1027.67	: N /FIXED
axi_resp_i[60]	0.07	1031.31	: N /FIXED
axi_resp_i[59]	0.07	1034.95	: N /FIXED
axi_resp_i[58]	0.07	1038.59	: N /FIXED
axi_resp_i[57]	0.07	1042.23	: N /FIXED
axi_resp_i[56]	0.07	1045.87	: N /FIXED
axi_resp_i[55]	0.07	1049.51	: N /FIXED
axi_resp_i[54]	0.07	1053.15	: N /FIXED
axi_resp_i[53]	0.07	1056.79	: N /FIXED
axi_resp_i[52]	0.07	1060.43	: N /FIXED
axi_resp_i[51]	0.07	1064.07	: N /FIXED
axi_resp_i[50]	0.07	1067.71	: N /FIXED
axi_resp_i[49]	0.07	1071.35	: N /FIXED
axi_resp_i[48]	0.07	1074.99	: N /FIXED
axi_resp_i[47]	0.07	1078.63	: N /FIXED
axi_resp_i[46]	0.07	1082.27	: N /FIXED
axi_resp_i[45]	0.07	1085.91	: N /FIXED
axi_resp_i[44]	0.07	1089.55	: N /FIXED
axi_resp_i[43]	0.07	1093.19	: N /FIXED
axi_resp_i[42]	0.07	1096.83	: N /FIXED
axi_resp_i[41]	0.07	1100.61	: N /FIXED
axi_resp_i[40]	0.07	1104.25	: N /FIXED
axi_resp_i[39]	0.07	1107.89	: N /FIXED
axi_resp_i[38]	0.07	1111.53	: N /FIXED
axi_resp_i[37]	0.07	1115.17	: N /FIXED
axi_resp_i[36]	0.07	1118.81	: N /FIXED
axi_resp_i[35]	0.07	1122.45	: N /FIXED
axi_resp_i[34]	0.07	1126.09	: N /FIXED
axi_resp_i[33]	0.07	1129.73	: N /FIXED
axi_resp_i[32]	0.07	1133.37	: N /FIXED
axi_resp_i[31]	0.07	1137.01	: N /FIXED
axi_resp_i[30]	0.07	1140.65	: N /FIXED
axi_resp_i[29]	0.07	1144.29	: N /FIXED
axi_resp_i[28]	0.07	1147.93	: N /FIXED
axi_resp_i[27]	0.07	1151.57	: N /FIXED
axi_resp_i[26]	0.07	1155.21	: N /FIXED
axi_resp_i[25]	0.07	1158.85	: N /FIXED
axi_resp_i[24]	0.07	1162.49	: N /FIXED
axi_resp_i[23]	0.07	1166.13	: N /FIXED
axi_resp_i[22]	0.07	1169.77	: N /FIXED
axi_resp_i[21]	0.07	1173.41	: N /FIXED
axi_resp_i[20]	0.07	1177.05	: N /FIXED
axi_resp_i[19]	0.07	1180.69	: N /FIXED
axi_resp_i[18]	0.07	1184.33	: N /FIXED
axi_resp_i[17]	0.07	1187.97	: N /FIXED
axi_resp_i[16]	0.07	1191.61	: N /FIXED
axi_resp_i[15]	0.07	1195.25	: N /FIXED
axi_resp_i[14]	0.07	1198.89	: N /FIXED
axi_resp_i[13]	0.07	1202.53	: N /FIXED
axi_resp_i[12]	0.07	1206.17	: N /FIXED
axi_resp_i[11]	0.07	1209.81	: N /FIXED
axi_resp_i[10]	0.07	1213.45	: N /FIXED
axi_resp_i[9]	0.07	1217.09	: N /FIXED
axi_resp_i[8]	0.07	1220.73	: N /FIXED
axi_resp_i[7]	0.07	1224.37	: N /FIXED
axi_resp_i[6]	0.07	1228.01	: N /FIXED
axi_resp_i[5]	0.07	1231.65	: N /FIXED
axi_resp_i[4]	0.07	1235.29	: N /FIXED
axi_resp_i[3]	0.07	1238.93	: N /FIXED
axi_resp_i[2]	0.07	1242.57	: N /FIXED
axi_resp_i[1]	0.07	1246.21	: N /FIXED
axi_resp_i[0]	0.07	1249.85	: N /FIXED
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[0].i_ram	910.5	1159.5	: FS
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[1].i_ram	35.5	1162.5	: N
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[2].i_ram	743.5	1162.5	: N
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[3].i_ram	272	1162.5	: S
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[4].i_ram	815	1162	: FS
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[5].i_ram	576	1162	: N
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[6].i_ram	1123.5	1162.5	: FS
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[7].i_ram	345.5	1162.5	: S
i_cache_subsystem/i_icache/sram_block[0].tag_sram/macro_mem[0].i_ram	156.5	274.5	: S
i_cache_subsystem/i_icache/sram_block[0].tag_sram/macro_mem[1].i_ram	227.50000000000003	275	: S
i_cache_subsystem/i_icache/sram_block[0].tag_sram/macro_mem[2].i_ram	167	138	: FN
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[0].i_ram	1280	1298.5	: N
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[1].i_ram	23.999999999999996	1298.5	: N
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[2].i_ram	672	1162	: N
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[3].i_ram	261.5	1298.5	: N
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[4].i_ram	883	1299	: S
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[5].i_ram	563.5	1298.5	: FS
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[6].i_ram	1041.5	1299	: FN
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[7].i_ram	406	1298.5	: S
i_cache_subsystem/i_icache/sram_block[1].tag_sram/macro_mem[0].i_ram	93	138	: FS
i_cache_subsystem/i_icache/sram_block[1].tag_sram/macro_mem[1].i_ram	85	274.5	: FS
i_cache_subsystem/i_icache/sram_block[1].tag_sram/macro_mem[2].i_ram	94	1.5	: FS
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[0].i_ram	1208.5	1299	: FS
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[1].i_ram	95.5	1298.5	: FS
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[2].i_ram	645	1298.5	: FS
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[3].i_ram	167	1298.5	: FS
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[4].i_ram	970	1299	: S
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[5].i_ram	504.49999999999994	1162.5	: N
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[6].i_ram	1113.5	1299	: N
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[7].i_ram	432.5	1162.5	: FS
i_cache_subsystem/i_icache/sram_block[2].tag_sram/macro_mem[0].i_ram	13.499999999999996	275	: S
i_cache_subsystem/i_icache/sram_block[2].tag_sram/macro_mem[1].i_ram	17.499999999999996	411.5	: FS
i_cache_subsystem/i_icache/sram_block[2].tag_sram/macro_mem[2].i_ram	22.499999999999996	1.5	: FS
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[0].i_ram	811	1298.5	: S
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[1].i_ram	107.5	1162.5	: N
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[2].i_ram	739	1299	: FS
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[3].i_ram	200	1162.5	: FN
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[4].i_ram	981.5	1161.5	: FS
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[5].i_ram	491.99999999999994	1298.5	: FS
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[6].i_ram	1052.5	1161.5	: S
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[7].i_ram	334	1298.5	: S
i_cache_subsystem/i_icache/sram_block[3].tag_sram/macro_mem[0].i_ram	20.999999999999996	138.5	: S
i_cache_subsystem/i_icache/sram_block[3].tag_sram/macro_mem[1].i_ram	89	479.5	: N
i_cache_subsystem/i_icache/sram_block[3].tag_sram/macro_mem[2].i_ram	167	2	: FS
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[0].i_ram	1290.5	548	: N
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[1].i_ram	921	275	: FN
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[2].i_ram	850.5	738.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[3].i_ram	1209	615.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[4].i_ram	1362	479.5	: N
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[5].i_ram	884	2	: FN
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[6].i_ram	979.5	587	: FN
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[7].i_ram	1148.5	1025.5	: N
i_cache_subsystem/i_nbdcache/sram_block[0].tag_sram/macro_mem[0].i_ram	503.49999999999994	138	: FS
i_cache_subsystem/i_nbdcache/sram_block[0].tag_sram/macro_mem[1].i_ram	317.5	275	: N
i_cache_subsystem/i_nbdcache/sram_block[0].tag_sram/macro_mem[2].i_ram	813	138.5	: FS
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[0].i_ram	1123	615.5	: S
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[1].i_ram	916.5	440.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[2].i_ram	921.5	684.5	: N
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[3].i_ram	1352	753	: N
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[4].i_ram	1219.5	479.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[5].i_ram	1041	138	: N
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[6].i_ram	1090	750	: N
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[7].i_ram	1175.5	749	: FN
i_cache_subsystem/i_nbdcache/sram_block[1].tag_sram/macro_mem[0].i_ram	623	275	: N
i_cache_subsystem/i_nbdcache/sram_block[1].tag_sram/macro_mem[1].i_ram	406	138	: FN
i_cache_subsystem/i_nbdcache/sram_block[1].tag_sram/macro_mem[2].i_ram	580	137.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[0].i_ram	1290.5	274.5	: N
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[1].i_ram	1063.5	275	: N
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[2].i_ram	764	1025	: FN
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[3].i_ram	1209	1162	: FN
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[4].i_ram	1290.5	411.5	: N
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[5].i_ram	1112.5	138.5	: N
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[6].i_ram	1112.5	889	: N
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[7].i_ram	1280	889	: N
i_cache_subsystem/i_nbdcache/sram_block[2].tag_sram/macro_mem[0].i_ram	765	275	: N
i_cache_subsystem/i_nbdcache/sram_block[2].tag_sram/macro_mem[1].i_ram	263	2	: N
i_cache_subsystem/i_nbdcache/sram_block[2].tag_sram/macro_mem[2].i_ram	645	1.5	: N
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[0].i_ram	1362	343	: FS
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[1].i_ram	858.5	548	: FN
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[2].i_ram	921.5	1025	: N
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[3].i_ram	1351.5	889	: N
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[4].i_ram	1208.5	138.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[5].i_ram	1112.5	2	: N
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[6].i_ram	1063.5	1025.5	: FS
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[7].i_ram	1219.5	1025.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[3].tag_sram/macro_mem[0].i_ram	551.5	275	: FN
i_cache_subsystem/i_nbdcache/sram_block[3].tag_sram/macro_mem[1].i_ram	334.5	1.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[3].tag_sram/macro_mem[2].i_ram	573.5	1.5	: N
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[0].i_ram	1362	206.5	: FS
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[1].i_ram	1061.5	479.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[2].i_ram	850	1025.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[3].i_ram	1280.5	1162	: N
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[4].i_ram	1351.5	70	: N
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[5].i_ram	1041	2	: N
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[6].i_ram	992.5	1025.5	: FS
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[7].i_ram	1290.5	1025.5	: N
i_cache_subsystem/i_nbdcache/sram_block[4].tag_sram/macro_mem[0].i_ram	634.5	417	: S
i_cache_subsystem/i_nbdcache/sram_block[4].tag_sram/macro_mem[1].i_ram	389	275	: FN
i_cache_subsystem/i_nbdcache/sram_block[4].tag_sram/macro_mem[2].i_ram	802.5	2	: N
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[0].i_ram	1219.5	275	: FN
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[1].i_ram	992	275	: FN
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[2].i_ram	884	889.5	: N
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[3].i_ram	1351.5	1298.5	: S
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[4].i_ram	1280	138.5	: N
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[5].i_ram	969.5	2	: FN
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[6].i_ram	1041	889	: FN
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[7].i_ram	1280.5	684.5	: N
i_cache_subsystem/i_nbdcache/sram_block[5].tag_sram/macro_mem[0].i_ram	694	275	: N
i_cache_subsystem/i_nbdcache/sram_block[5].tag_sram/macro_mem[1].i_ram	406	1.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[5].tag_sram/macro_mem[2].i_ram	731	1.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[0].i_ram	1148.5	479.5	: N
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[1].i_ram	989	438	: N
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[2].i_ram	993.5	743.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[3].i_ram	1362	616	: FN
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[4].i_ram	1280	2	: S
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[5].i_ram	884.5	138.5	: FS
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[6].i_ram	1051.5	616	: N
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[7].i_ram	1208.5	889	: FN
i_cache_subsystem/i_nbdcache/sram_block[6].tag_sram/macro_mem[0].i_ram	464	275	: N
i_cache_subsystem/i_nbdcache/sram_block[6].tag_sram/macro_mem[1].i_ram	334.5	138	: N
i_cache_subsystem/i_nbdcache/sram_block[6].tag_sram/macro_mem[2].i_ram	670.5	138	: N
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[0].i_ram	1148.5	275	: N
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[1].i_ram	850	275	: N
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[2].i_ram	812.5	889	: N
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[3].i_ram	1352	1162.5	: FN
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[4].i_ram	1208.5	2	: FN
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[5].i_ram	969.5	138	: N
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[6].i_ram	969.5	889	: FN
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[7].i_ram	1362	1025.5	: N
i_cache_subsystem/i_nbdcache/sram_block[7].tag_sram/macro_mem[0].i_ram	741.5	138	: FS
i_cache_subsystem/i_nbdcache/sram_block[7].tag_sram/macro_mem[1].i_ram	263	138.5	: N
i_cache_subsystem/i_nbdcache/sram_block[7].tag_sram/macro_mem[2].i_ram	501.99999999999994	2	: FN
i_cache_subsystem/i_nbdcache/valid_dirty_sram/macro_mem[0].i_ram	732	414	: N
Grp_1	299.5	1159.5	: N
Grp_2	836	1236	: N
Grp_3	301	1159	: N
Grp_4	839	1229.5	: N
Grp_5	447.5	1159	: N
Grp_6	870.5	1251	: N
Grp_7	373.5	1210	: N
Grp_8	126.5	410	: N
Grp_9	144.5	473.5	: N
Grp_10	137	228.5	: N
Grp_12	289	1364	: N
Grp_13	766.5	1297	: N
Grp_14	291	1343.5	: N
Grp_15	908	1345.5	: N
Grp_16	376	1364.5	: N
Grp_17	866	1292	: N
Grp_18	362	1274.5	: N
Grp_19	121.5	271	: N
Grp_20	114	409.5	: N
Grp_21	121.5	99	: N
Grp_22	880.5	1343	: N
Grp_23	195	1363.5	: N
Grp_24	937.5	1344.5	: N
Grp_25	387	1229.5	: N
Grp_26	940.5	1338.5	: N
Grp_27	382.5	1159.5	: N
Grp_29	301	856.5	: N
Grp_30	78.5	409	: N
Grp_31	89.5	474.5	: N
Grp_32	90	99.5	: N
Grp_34	209	1160	: N
Grp_35	838.5	1296.5	: N
Grp_36	365	1160	: N
Grp_37	945.5	1252	: N
Grp_38	373.5	1367.5	: N
Grp_41	77	271	: N
Grp_42	117	475	: N
Grp_43	137	99.5	: N
Grp_44	1231.5	468.5	: N
Grp_45	926	469.5	: N
Grp_46	920	836	: N
Grp_47	1237.5	836	: N
Grp_48	1231.5	469.5	: N
Grp_49	925.5	469.5	: N
Grp_50	925.5	836	: N
Grp_51	1237.5	836	: N
Grp_52	567	409.5	: N
Grp_53	438.5	407.5	: N
Grp_54	567.5	269	: N
Grp_55	1231.5	471	: N
Grp_56	926	470.5	: N
Grp_57	920	837	: N
Grp_58	1237.5	835.5	: N
Grp_59	1231.5	471	: N
Grp_60	925.5	470.5	: N
Grp_61	926	837	: N
Grp_62	1237.5	837	: N
Grp_63	567.5	409.5	: N
Grp_64	438.5	272	: N
Grp_65	567.5	270	: N
Grp_66	1231.5	471.5	: N
Grp_67	926	471.5	: N
Grp_68	920	837.5	: N
Grp_69	1237.5	837.5	: N
Grp_70	1231.5	470.5	: N
Grp_71	925.5	470	: N
Grp_72	925.5	837	: N
Grp_73	1237.5	837	: N
Grp_74	567.5	410	: N
Grp_75	438.5	273	: N
Grp_76	567.5	272.5	: N
Grp_77	1231.5	471	: N
Grp_78	925.5	471	: N
Grp_79	920	837.5	: N
Grp_80	1237.5	837.5	: N
Grp_81	1231.5	470.5	: N
Grp_82	926	470.5	: N
Grp_83	926	837.5	: N
Grp_84	1237.5	838	: N
Grp_85	567.5	410	: N
Grp_86	438.5	273.5	: N
Grp_87	567.5	271	: N
Grp_89	926	471.5	: N
Grp_90	920	837.5	: N
Grp_91	1237.5	837.5	: N
Grp_93	925.5	471.5	: N
Grp_94	925.5	838	: N
Grp_95	1237.5	838	: N
Grp_96	567.5	459	: N
Grp_97	438.5	340.5	: N
Grp_99	1231.5	470	: N
Grp_100	925.5	470.5	: N
Grp_101	920.5	837	: N
Grp_102	1237.5	838	: N
Grp_103	1231.5	471	: N
Grp_105	926	837.5	: N
Grp_106	1237.5	838	: N
Grp_107	567.5	410	: N
Grp_108	438.5	341.5	: N
Grp_109	567.5	270	: N
Grp_110	1231.5	471.5	: N
Grp_111	926	471	: N
Grp_112	920.5	838	: N
Grp_113	1237.5	837.5	: N
Grp_114	1231.5	471.5	: N
Grp_115	925.5	471.5	: N
Grp_116	926	837.5	: N
Grp_117	1237.5	838	: N
Grp_118	565.5	410	: N
Grp_119	438.5	409	: N
Grp_120	567.5	270.5	: N
Grp_121	1223.5	471	: N
Grp_122	846.5	474.5	: N
Grp_123	920.5	838	: N
Grp_124	1237.5	838	: N
Grp_126	926	471.5	: N
Grp_127	920	838	: N
Grp_128	1237.5	837	: N
Grp_129	567	463	: N
Grp_130	438.5	465	: N
Grp_131	567.5	411	: N
Grp_132	627.5	472.5	: N
Grp_133	148	678	: N
Grp_134	151.5	671.5	: N
Grp_135	264.5	748.5	: N
Grp_136	144.5	611.5	: N
Grp_137	30	671	: N
Grp_138	144.5	742	: N
Grp_139	144.5	750	: N
Grp_140	144	746	: N
Grp_141	144	745	: N
Grp_142	581	863	: N
Grp_148	299.5	1159.5	: N
Grp_150	381.5	955.5	: N
Grp_154	375	1091.5	: N
Grp_156	144.5	472	: N
Grp_157	453.5	958.5	: N
Grp_159	462.5	754.5	: N
Grp_160	678	1018.5	: N
Grp_161	477	1022.5	: N
Grp_162	570.5	1091	: N
Grp_163	375	1091	: N
Grp_164	845.5	475.5	: N
Grp_165	399	541	: N
Grp_166	126.5	410.5	: N
Grp_167	749	814	: N
Grp_169	271	1029.5	: N
Grp_170	373.5	1159	: N
Grp_171	564.5	816.5	: N
Grp_172	152	545.5	: N
Grp_173	628	611	: N
Grp_174	381.5	954.5	: N
Grp_175	147	1021.9999999999999	: N
Grp_176	415.5	609	: N
Grp_177	749	815	: N
Grp_178	151.5	747.5	: N
Grp_179	146.5	741	: N
Grp_181	751	609	: N
Grp_182	845.5	743	: N
Grp_183	288	953.5	: N
Grp_185	151	749	: N
Grp_186	750	613	: N
Grp_187	375	1090	: N
Grp_188	257.5	881.5	: N
Grp_190	145.5	750	: N
Grp_193	920	837	: N
Grp_202	1231.5	469.5	: N
Grp_203	926	471.5	: N
Grp_204	920	836	: N
Grp_211	627.5	470	: N
Grp_213	269	1097.5	: N
Grp_214	30	672	: N
Grp_215	750.5	882	: N
Grp_221	567.5	413	: N
Grp_223	748.5	884	: N
Grp_227	1237.5	837.5	: N
Grp_229	925.5	470.5	: N
Grp_233	678	1019.5	: N
Grp_234	748.5	883.5	: N
Grp_235	1231.5	471	: N
Grp_236	926	471.5	: N
Grp_237	920	834.5	: N
Grp_238	30	669	: N
Grp_240	749	819	: N
Grp_241	750.5	883.5	: N
Grp_242	147	1020	: N
Grp_244	438.5	340	: N
Grp_249	477.5	1020.5	: N
Grp_251	925.5	470	: N
Grp_253	449	755	: N
Grp_255	678	1019	: N
Grp_257	714.5	888.5	: N
Grp_258	678	889	: N
Grp_259	750.5	883	: N
Grp_261	748	881.5	: N
Grp_262	678	1017	: N
Grp_263	925	470.5	: N
Grp_264	458	675.5	: N
Grp_267	925.5	470	: N
Grp_268	845.5	687	: N
Grp_269	813	474	: N
Grp_270	750.5	882.5	: N
Grp_271	678	888	: N
Grp_274	920	835	: N
Grp_275	845.5	474.5	: N
Grp_276	567	459	: N
Grp_277	438.5	461	: N
Grp_278	748.5	882.5	: N
Grp_280	148	674.5	: N
Grp_281	214.5	669	: N
Grp_283	144.5	612.5	: N
Grp_284	30	666.5	: N
Grp_285	144.5	742	: N
Grp_287	144.5	610	: N
Grp_291	381.5	958.5	: N
Grp_292	678	1017.5	: N
Grp_293	144	743	: N
Grp_294	30	744	: N
Grp_295	678	884	: N
Grp_296	150	457	: N
Grp_297	271	1024	: N
Grp_298	750	608	: N
Grp_299	30	742.5	: N
Grp_300	149	1090.5	: N
Grp_301	678	1015	: N
Grp_302	627	606.5	: N
Grp_303	399.5	470	: N
Grp_304	679.5	608.5	: N
Grp_305	148	1089	: N
Grp_306	217.5	539.5	: N
Grp_307	375	1089.5	: N
Grp_308	30	1087	: N
Grp_309	95	940	: N
Grp_310	633.5	611.5	: N
Grp_311	628	646.5	: N
Grp_312	678	884.5	: N
Grp_313	567.5	409.5	: N
Grp_314	679	1087.5	: N
Grp_315	144.5	543	: N
Grp_316	844.5	685	: N
Grp_317	442.5	877	: N
Grp_318	564.5	815	: N
Grp_319	317	538.5	: N
Grp_320	267.5	742	: N
Grp_321	399	537	: N
Grp_322	268.5	1092	: N
Grp_323	149	1017.5000000000001	: N
Grp_324	189.5	887.5	: N
Grp_325	145	1016.4999999999999	: N
Grp_326	170.5	1011	: N
Grp_327	679	1085.5	: N
Grp_328	679	1084	: N
Grp_329	562.5	883	: N
Grp_330	219.5	455	: N
Grp_331	382	744.5	: N
Grp_332	217	541	: N
Grp_333	375	1088	: N
Grp_334	400.5	473	: N
Grp_335	552	475.5	: N
Grp_336	323	820	: N
Grp_337	264.5	747	: N
Grp_338	628	744	: N
Grp_339	375	1088	: N
Grp_340	750	611.5	: N
Grp_341	217	539.5	: N
Grp_342	776	523	: N
Grp_343	217	540	: N
Grp_344	450.5	748.5	: N
Grp_345	510	613.5	: N
Grp_346	562.5	883.5	: N
Grp_347	678	886	: N
Grp_348	28	937.5	: N
Grp_349	381.5	671.5	: N
Grp_350	266	956	: N
Grp_351	30	1085.5	: N
Grp_352	676	742.5	: N
Grp_353	384	460.5	: N
Grp_354	270.5	747	: N
Grp_355	30	665.5	: N
Grp_356	149	1090	: N
Grp_357	375	1087	: N
Grp_358	28	936.5	: N
Grp_359	515	1020	: N
Grp_360	531	1091	: N
Grp_361	318	538	: N
Grp_362	30	1020.4999999999999	: N
Grp_363	453.5	877	: N
Grp_364	628	607	: N
Grp_365	30.5	744	: N
Grp_366	30	666.5	: N
Grp_367	563	740.5	: N
Grp_368	1237.5	834.5	: N
Grp_369	628	603	: N
Grp_370	375	1087.5	: N
Grp_371	676	743	: N
Grp_372	653.5	818.5	: N
Grp_373	453.5	957	: N
Grp_374	29.5	607	: N
Grp_375	811	467.5	: N
Grp_376	453.5	880.5	: N
Grp_377	845.5	684.5	: N
Grp_378	845.5	742	: N
Grp_379	152	888	: N
Grp_380	750	612	: N
Grp_381	93	937	: N
Grp_382	653	810.5	: N
Grp_383	627.5	744.5	: N
Grp_384	653	815	: N
Grp_385	629	883	: N
Grp_386	749	745.5	: N
Grp_387	531.5	1088.5	: N
Grp_388	628.5	646	: N
Grp_389	453.5	956	: N
Grp_390	30	668.5	: N
Grp_391	270.5	658	: N
Grp_392	750	611.5	: N
Grp_393	749.5	743	: N
Grp_394	678	1010	: N
Grp_395	454.5	1089	: N
Grp_396	676	743	: N
Grp_397	677.5	749	: N
Grp_398	144	744	: N
Grp_399	678	749.5	: N
Grp_400	155	792.5	: N
Grp_401	152	886.5	: N
Grp_402	678	1015.5	: N
Grp_403	217.5	540.5	: N
Grp_404	454.5	1088.5	: N
Grp_405	496	538	: N
Grp_406	745	883	: N
Grp_407	375	1087.5	: N
Grp_408	568.5	1015.5	: N
Grp_409	269	748	: N
Grp_410	747.5	883.5	: N
Grp_411	219.5	459.5	: N
Grp_412	629	884	: N
Grp_413	217.5	537	: N
Grp_414	148	669	: N
Grp_415	845.5	741	: N
Grp_416	563	740	: N
Grp_417	151.5	735.5	: N
Grp_418	375	1087.5	: N
Grp_419	513.5	741	: N
Grp_420	751	604.5	: N
Grp_421	375	1087.5	: N
Grp_422	812	469	: N
Grp_423	268	746.5	: N
Grp_424	155	791	: N
Grp_425	845.5	473	: N
Grp_426	750	611.5	: N
Grp_427	653	816.5	: N
Grp_428	630	646	: N
Grp_429	30	1090.5	: N
Grp_430	552	463	: N
Grp_431	269	1091	: N
Grp_432	618	611.5	: N
Grp_433	496	465	: N
Grp_434	266	957	: N
Grp_435	217.5	539.5	: N
Grp_436	399	535.5	: N
Grp_437	750	612.5	: N
Grp_438	749	747	: N
Grp_439	453.5	956	: N
Grp_440	29.5	606	: N
Grp_441	30	864	: N
Grp_442	266	947.5	: N
Grp_443	550.5	606.5	: N
Grp_444	455.5	882.5	: N
Grp_445	268.5	742	: N
Grp_446	152	740	: N
Grp_447	151	1010	: N
Grp_448	317	539	: N
Grp_449	385.5	460.5	: N
Grp_450	749.5	609.5	: N
Grp_451	30.5	744	: N
Grp_452	496	538.5	: N
Grp_453	750	611.5	: N
Grp_454	270.5	745.5	: N
Grp_455	450.5	674.5	: N
Grp_456	211	748.5	: N
Grp_457	317.5	539	: N
Grp_458	678	885.5	: N
Grp_459	564.5	815.5	: N
Grp_460	375	1088.5	: N
Grp_461	384	461	: N
Grp_462	628	745	: N
Grp_463	749.5	605.5	: N
Grp_464	513.5	741.5	: N
Grp_465	629	884	: N
Grp_466	629	883	: N
Grp_467	266	956	: N
Grp_468	267.5	819.5	: N
Grp_469	382.5	884	: N
Grp_470	628	745.5	: N
Grp_471	152	1092.5	: N
Grp_472	531.5	1088.5	: N
Grp_473	678	884.5	: N
Grp_474	30	740	: N
Grp_475	450.5	673	: N
Grp_476	750	611	: N
Grp_477	496	464	: N
Grp_478	335	949	: N
Grp_479	255.49999999999997	1092	: N
Grp_480	749	810	: N
Grp_481	381.5	954	: N
Grp_482	324	883	: N
Grp_483	749	878	: N
Grp_484	628	745	: N
Grp_485	568	1013	: N
Grp_486	866	834.5	: N
Grp_487	496	464.5	: N
Grp_488	148	664.5	: N
Grp_489	749	809.5	: N
Grp_490	476	1015.5	: N
Grp_491	259.5	874.5	: N
Grp_492	375	1088.5	: N
Grp_494	845.5	472.5	: N
Grp_495	454.5	1088	: N
Grp_496	629.5	883	: N
Grp_497	30.5	742.5	: N
Grp_498	30	1092	: N
Grp_499	750	611.5	: N
Grp_500	578.5	672	: N
Grp_501	267.5	876.5	: N
Grp_502	450.5	608	: N
Grp_503	750	606	: N
Grp_504	269	1021.5	: N
Grp_505	270.5	743	: N
Grp_506	496	537.5	: N
Grp_507	678	885	: N
Grp_508	749	751	: N
Grp_509	271	1023	: N
Grp_510	375	1088.5	: N
Grp_511	571	1084	: N
Grp_512	745	883.5	: N
Grp_513	457	1016	: N
Grp_514	462.5	750.5	: N
Grp_515	363	876	: N
Grp_516	570.5	1084.5	: N
Grp_517	394.5	884.5	: N
Grp_518	152.5	819	: N
Grp_519	628	744	: N
Grp_520	678	885.5	: N
Grp_521	381.5	750	: N
Grp_522	564.5	816	: N
Grp_523	270.5	745.5	: N
Grp_524	628.5	645.5	: N
Grp_525	562.5	884	: N
Grp_526	567.5	1016.5	: N
Grp_527	564.5	816	: N
Grp_528	270	667	: N
Grp_529	750	611.5	: N
Grp_530	510.5	609.5	: N
Grp_531	383	539.5	: N
Grp_532	30	743	: N
Grp_533	381.5	669	: N
Grp_534	149.5	941.5	: N
Grp_535	381.5	951	: N
Grp_536	151.5	841.5	: N
Grp_537	151.5	883	: N
Grp_538	498	537	: N
Grp_539	454.5	1088	: N
Grp_540	317.5	539.5	: N
Grp_541	149	1015	: N
Grp_542	248.49999999999997	1009.5	: N
Grp_543	564.5	816.5	: N
Grp_544	30	864	: N
Grp_545	149.5	943.5	: N
Grp_546	564.5	815	: N
Grp_547	550.5	608.5	: N
Grp_548	748.5	881.5	: N
Grp_549	465	743	: N
Grp_550	460.5	1087	: N
Grp_551	679	1087	: N
Grp_552	150	457	: N
Grp_553	678	1014	: N
Grp_554	270.5	742.5	: N
Grp_555	564.5	815.5	: N
Grp_556	29.5	1004	: N
Grp_557	320	543	: N
Grp_558	628	743.5	: N
Grp_559	189	887.5	: N
Grp_560	270	748	: N
Grp_561	456	879.5	: N
Grp_562	150	472	: N
Grp_563	570	1087.5	: N
Grp_564	453.5	884	: N
Grp_565	99	799.5	: N
Grp_566	562.5	886	: N
Grp_567	568.5	1018	: N
Grp_568	456	881.5	: N
Grp_569	151.5	673.5	: N
Grp_570	152	539.5	: N
Grp_571	628	610	: N
Grp_572	270	881.5	: N
Grp_573	510.5	613	: N
Grp_574	270	885.5	: N
Grp_575	453.5	956	: N
Grp_576	150.5	1014.5	: N
Grp_577	562.5	884.5	: N
Grp_578	920	832	: N
Grp_579	394.5	884	: N
Grp_580	454.5	1089	: N
Grp_581	679	1088.5	: N
Grp_582	564.5	815.5	: N
Grp_583	379	877.5	: N
Grp_584	750	611.5	: N
Grp_585	30	739.5	: N
Grp_586	845.5	610.5	: N
Grp_587	568.5	1010	: N
Grp_588	261	874.5	: N
Grp_589	454.5	1089	: N
Grp_590	30.5	740	: N
Grp_591	680	607.5	: N
Grp_592	381.5	748	: N
Grp_593	270.5	665	: N
Grp_594	562.5	884.5	: N
Grp_595	250.99999999999997	1011.5	: N
Grp_596	219.5	456	: N
Grp_597	384	455	: N
Grp_598	27.5	937.5	: N
Grp_599	149.5	942.5	: N
Grp_600	578.5	672	: N
Grp_601	268	741	: N
Grp_602	363	876	: N
Grp_603	28	1000.5	: N
Grp_604	381.5	671	: N
Grp_605	628	744.5	: N
Grp_606	514	740	: N
Grp_607	562.5	883	: N
Grp_608	749.5	742	: N
Grp_609	680	609	: N
Grp_610	562.5	883	: N
Grp_611	267.5	747	: N
Grp_612	368.5	877.5	: N
Grp_613	394.5	884.5	: N
Grp_614	564.5	815	: N
Grp_615	27.5	934	: N
Grp_616	453.5	881	: N
Grp_617	618	610.5	: N
Grp_618	453.5	955.5	: N
Grp_619	564.5	815	: N
Grp_620	564.5	815	: N
Grp_621	749.5	742.5	: N
Grp_622	375	1087	: N
Grp_623	456	883.5	: N
Grp_624	148	669	: N
Grp_625	453.5	883	: N
Grp_626	267.5	876	: N
Grp_627	568.5	1017.5	: N
Grp_628	383.5	749	: N
Grp_629	30	607.5	: N
Grp_630	567.5	1018.5	: N
Grp_631	462.5	751	: N
Grp_632	550.5	608	: N
Grp_633	562.5	885	: N
Grp_634	749.5	744	: N
Grp_635	148.5	667.5	: N
Grp_636	30	867	: N
Grp_637	381.5	673	: N
Grp_638	270.5	749	: N
Grp_639	568	1016.5	: N
Grp_640	317.5	537	: N
Grp_641	454.5	1088.5	: N
Grp_642	567.5	1016	: N
Grp_643	415	604	: N
Grp_644	381.5	750	: N
Grp_645	749	745.5	: N
Grp_646	384.5	750	: N
Grp_647	571	1082	: N
Grp_648	460	674	: N
Grp_649	568.5	1017	: N
Grp_650	845.5	611.5	: N
Grp_651	454.5	1089	: N
Grp_652	270	879.5	: N
Grp_653	461	674	: N
Grp_654	150	471.5	: N
Grp_655	749	746	: N
Grp_656	151.5	841.5	: N
Grp_657	148.5	672.5	: N
Grp_658	748.5	745	: N
Grp_659	381.5	671.5	: N
Grp_660	510.5	609.5	: N
Grp_661	678	1008	: N
Grp_662	30	1020	: N
Grp_663	453.5	955.5	: N
Grp_664	497	532	: N
Grp_665	147	1016.5	: N
Grp_666	152	819.5	: N
Grp_667	496	466.5	: N
Grp_668	746.5	884	: N
Grp_669	381.5	668	: N
Grp_670	571	1088	: N
Grp_671	217.5	538.5	: N
Grp_672	845.5	472	: N
Grp_673	30.5	743.5	: N
Grp_674	454.5	1088	: N
Grp_675	30	1017.5	: N
Grp_676	568	1017.5	: N
Grp_677	453.5	956	: N
Grp_678	627.5	471	: N
Grp_679	571	1089	: N
Grp_680	155	791	: N
Grp_681	454.5	1088	: N
Grp_682	845.5	611	: N
Grp_683	270	660.5	: N
Grp_684	283	955.5	: N
Grp_685	564.5	815	: N
Grp_686	268.5	748.5	: N
Grp_687	462.5	750	: N
Grp_688	679	1087.5	: N
Grp_690	563	742	: N
Grp_691	156	745	: N
Grp_692	399	534.5	: N
Grp_693	845.5	819.5	: N
Grp_694	384	542.5	: N
Grp_695	570	1087	: N
Grp_696	628	744	: N
Grp_697	750	609	: N
Grp_698	217	542.5	: N
Grp_699	653	816	: N
Grp_700	679.5	604.5	: N
Grp_701	384.5	750.5	: N
Grp_702	383.5	749	: N
Grp_703	459.5	1087.5	: N
Grp_704	496	539	: N
Grp_705	454.5	1088.5	: N
Grp_706	217.5	540.5	: N
Grp_707	550.5	609.5	: N
Grp_708	679	1080.5	: N
Grp_709	749.5	744	: N
Grp_710	453.5	956	: N
Grp_711	845.5	472	: N
Grp_712	568	1018	: N
Grp_713	453.5	884	: N
Grp_714	462.5	751	: N
Grp_715	496	466	: N
Grp_716	320	537.5	: N
Grp_717	749.5	743.5	: N
Grp_718	747	883.5	: N
Grp_719	564.5	816.5	: N
Grp_720	749.5	743	: N
Grp_721	453.5	885.5	: N
Grp_722	564.5	815	: N
Grp_723	513.5	740.5	: N
Grp_724	271	1024.5	: N
Grp_725	454.5	1087	: N
Grp_726	152	538	: N
Grp_727	678	884.5	: N
Grp_728	145.5	1024	: N
Grp_729	456	744	: N
Grp_730	453.5	883	: N
Grp_731	563	743	: N
Grp_732	318	542.5	: N
Grp_733	571	1087.5	: N
Grp_734	628	744.5	: N
Grp_735	270.5	743.5	: N
Grp_736	567.5	1016	: N
Grp_737	749.5	743.5	: N
Grp_738	454.5	1088.5	: N
Grp_739	679	1082	: N
Grp_740	749.5	743.5	: N
Grp_741	497	534	: N
Grp_742	267	1092	: N
Grp_743	453.5	881	: N
Grp_744	679	1089	: N
Grp_745	629.5	647	: N
Grp_746	456	881.5	: N
Grp_747	30	864	: N
Grp_748	317.5	539.5	: N
Grp_749	564.5	815.5	: N
Grp_750	271	1023.5	: N
Grp_751	30	1018	: N
Grp_752	925.5	470.5	: N
Grp_753	453.5	885.5	: N
Grp_754	750	610.5	: N
Grp_755	156	745	: N
Grp_756	381.5	672	: N
Grp_757	748	877.5	: N
Grp_758	149	1088	: N
Grp_759	569.5	1086.5	: N
Grp_760	745	884.5	: N
Grp_761	27.5	1002	: N
Grp_762	570.5	1086	: N
Grp_763	562.5	884	: N
Grp_764	454.5	1086.5	: N
Grp_765	550.5	607	: N
Grp_766	217	538.5	: N
Grp_767	496	539	: N
Grp_768	454.5	1088	: N
Grp_769	679	1087	: N
Grp_770	553	476.5	: N
Grp_771	30	1019	: N
Grp_772	510.5	613.5	: N
Grp_773	384	542.5	: N
Grp_774	270	662.5	: N
Grp_775	375	1088	: N
Grp_776	570.5	1089	: N
Grp_777	454.5	1088	: N
Grp_778	270.5	741	: N
Grp_779	375	1087.5	: N
Grp_780	751	604.5	: N
Grp_781	469.5	643.5	: N
Grp_782	450.5	674	: N
Grp_783	570	1089.5	: N
Grp_784	454.5	1088	: N
Grp_785	358.5	743.5	: N
Grp_786	563	741.5	: N
Grp_787	217.5	539.5	: N
Grp_788	564.5	816	: N
Grp_789	564.5	816	: N
Grp_790	382.5	884.5	: N
Grp_791	30	1091.5	: N
Grp_792	266	958.5	: N
Grp_793	453.5	956	: N
Grp_794	839	1229.5	: N
Grp_799	274	617	: N
Grp_801	564	954.5	: N
Grp_802	156	1124	: N
Grp_812	750.5	1159	: N
Grp_817	867	35	: N
Grp_818	1067	560	: N
Grp_819	1329.5	598	: N
Grp_820	457.5	135	: N
Grp_822	1045.5	1004	: N
Grp_824	567.5	31	: N
Grp_825	1054	1003	: N
Grp_827	1032.5	28	: N
Grp_829	570	334	: N
Grp_832	1099	1141	: N
Grp_834	535.5	18.5	: N
Grp_837	0	428.5	: N
Grp_838	0	465	: N
Grp_839	38.00000000000001	546	: N
Grp_841	142.5	756	: N
Grp_843	315	889	: N
Grp_844	300.5	876.5	: N
Grp_846	300.5	1023.5	: N
Grp_849	83	1160	: N
Grp_851	80.5	1160	: N
Grp_853	806	1160	: N
Grp_855	75	1158	: N
Grp_878	236.99999999999997	477	: N
Grp_884	819.5	1271	: N
Grp_896	168	1150.5	: N
Grp_897	427	1006	: N
Grp_898	819.5	713.5	: N
Grp_900	826.5	697.5	: N
Grp_905	570	1092.5	: N
Grp_909	271.5	1086.5	: N
Grp_929	567.5	450	: N
Grp_932	740.5	878	: N
Grp_935	842	953.5	: N
Grp_936	509	951.5	: N
Grp_956	560	36	: N
Grp_1005	869	517	: N
Grp_1006	146.5	1024.5	: N
Grp_1008	81	465	: N
Grp_1023	842.5	601.5	: N
Grp_1038	845.5	476.5	: N
Grp_1039	842.5	535.5	: N
Grp_1041	449.5	856.5	: N
Grp_1054	142.5	748.5	: N
Grp_1057	168.5	614	: N
Grp_1081	88.5	1042.5	: N
Grp_1083	14.5	451	: N
Grp_1092	144	796.5	: N
Grp_1105	515.5	546.5	: N
Grp_1106	703	647.5	: N
Grp_1110	319	543.5	: N
Grp_1125	1177.5	889	: N
Grp_1126	727	616	: N
Grp_1127	315.5	433	: N
Grp_1129	1175	889	: N
Grp_1131	63.00000000000001	580.5	: N
Grp_1132	0	480.5	: N
Grp_1138	1042.5	613	: N
Grp_1140	27.5	499.5	: N
Grp_1150	1231.5	471	: N
Grp_1161	697.5	796	: N
Grp_1162	1085.5	887.5	: N
Grp_1168	222	820	: N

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
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[0].i_ram	1214.4134166666668	1134.7797500000001	: N
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[1].i_ram	617.1609166666667	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[2].i_ram	995.4208333333335	1134.7797500000001	: N
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[3].i_ram	836.1535	1035.2376666666667	: N
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[4].i_ram	1055.1460833333333	1015.32925	: N
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[5].i_ram	895.8787500000001	1015.32925	: N
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[6].i_ram	1274.1386666666667	1134.7797500000001	: N
i_cache_subsystem/i_icache/sram_block[0].data_sram/macro_mem[7].i_ram	836.1535	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[0].tag_sram/macro_mem[0].i_ram	79.63366666666667	1015.32925	: N
i_cache_subsystem/i_icache/sram_block[0].tag_sram/macro_mem[1].i_ram	0	816.2450833333334	: N
i_cache_subsystem/i_icache/sram_block[0].tag_sram/macro_mem[2].i_ram	39.816833333333335	1154.6881666666668	: N
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[0].i_ram	1254.23025	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[1].i_ram	557.4356666666667	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[2].i_ram	1075.0545	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[3].i_ram	696.7945833333333	1154.6881666666668	: N
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[4].i_ram	1134.7797500000001	1154.6881666666668	: N
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[5].i_ram	955.604	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[6].i_ram	1333.8639166666667	1134.7797500000001	: N
i_cache_subsystem/i_icache/sram_block[1].data_sram/macro_mem[7].i_ram	776.42825	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[1].tag_sram/macro_mem[0].i_ram	99.54208333333335	1154.6881666666668	: N
i_cache_subsystem/i_icache/sram_block[1].tag_sram/macro_mem[1].i_ram	79.63366666666667	856.0619166666667	: N
i_cache_subsystem/i_icache/sram_block[1].tag_sram/macro_mem[2].i_ram	79.63366666666667	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[0].i_ram	1313.9555	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[1].i_ram	557.4356666666667	1154.6881666666668	: N
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[2].i_ram	1134.7797500000001	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[3].i_ram	617.1609166666667	1154.6881666666668	: N
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[4].i_ram	1114.8713333333335	995.4208333333333	: N
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[5].i_ram	895.8787500000001	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[6].i_ram	1333.8639166666667	995.4208333333333	: N
i_cache_subsystem/i_icache/sram_block[2].data_sram/macro_mem[7].i_ram	776.42825	1154.6881666666668	: N
i_cache_subsystem/i_icache/sram_block[2].tag_sram/macro_mem[0].i_ram	159.26733333333334	1015.32925	: N
i_cache_subsystem/i_icache/sram_block[2].tag_sram/macro_mem[1].i_ram	19.908416666666664	995.4208333333333	: N
i_cache_subsystem/i_icache/sram_block[2].tag_sram/macro_mem[2].i_ram	19.908416666666664	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[0].i_ram	1194.505	1274.1386666666667	: N
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[1].i_ram	676.8861666666667	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[2].i_ram	1075.0545	1154.6881666666668	: N
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[3].i_ram	756.5198333333334	1015.32925	: N
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[4].i_ram	1214.4134166666668	995.4208333333333	: N
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[5].i_ram	915.7871666666667	1154.6881666666668	: N
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[6].i_ram	1274.1386666666667	975.5124166666667	: N
i_cache_subsystem/i_icache/sram_block[3].data_sram/macro_mem[7].i_ram	1015.3292500000001	1294.0470833333334	: N
i_cache_subsystem/i_icache/sram_block[3].tag_sram/macro_mem[0].i_ram	159.26733333333334	1154.6881666666668	: N
i_cache_subsystem/i_icache/sram_block[3].tag_sram/macro_mem[1].i_ram	139.3589166666667	856.0619166666667	: N
i_cache_subsystem/i_icache/sram_block[3].tag_sram/macro_mem[2].i_ram	139.3589166666667	1294.0470833333334	: N
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[0].i_ram	1134.7797500000001	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[1].i_ram	875.9703333333334	278.7178333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[2].i_ram	895.8787500000001	557.4356666666667	: N
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[3].i_ram	1055.1460833333333	597.2525	: N
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[4].i_ram	1035.2376666666667	298.62625	: N
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[5].i_ram	676.8861666666667	0	: N
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[6].i_ram	756.5198333333334	875.9703333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[0].data_sram/macro_mem[7].i_ram	1055.1460833333333	437.9851666666667	: N
i_cache_subsystem/i_nbdcache/sram_block[0].tag_sram/macro_mem[0].i_ram	0	298.62625	: N
i_cache_subsystem/i_nbdcache/sram_block[0].tag_sram/macro_mem[1].i_ram	19.908416666666664	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[0].tag_sram/macro_mem[2].i_ram	577.3440833333334	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[0].i_ram	1194.505	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[1].i_ram	895.8787500000001	418.07675	: N
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[2].i_ram	895.8787500000001	716.703	: N
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[3].i_ram	1154.6881666666668	557.4356666666667	: N
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[4].i_ram	1134.7797500000001	278.7178333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[5].i_ram	816.2450833333334	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[6].i_ram	955.604	975.5124166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[1].data_sram/macro_mem[7].i_ram	1214.4134166666668	418.07675	: N
i_cache_subsystem/i_nbdcache/sram_block[1].tag_sram/macro_mem[0].i_ram	179.17575	298.62625	: N
i_cache_subsystem/i_nbdcache/sram_block[1].tag_sram/macro_mem[1].i_ram	159.26733333333334	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[1].tag_sram/macro_mem[2].i_ram	437.9851666666667	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[0].i_ram	1094.9629166666666	0	: N
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[1].i_ram	816.2450833333334	278.7178333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[2].i_ram	955.604	836.1535	: N
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[3].i_ram	1353.7723333333333	696.7945833333333	: N
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[4].i_ram	1214.4134166666668	278.7178333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[5].i_ram	736.6114166666667	159.26733333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[6].i_ram	1373.68075	836.1535	: N
i_cache_subsystem/i_nbdcache/sram_block[2].data_sram/macro_mem[7].i_ram	1353.7723333333333	398.16833333333335	: N
i_cache_subsystem/i_nbdcache/sram_block[2].tag_sram/macro_mem[0].i_ram	398.16833333333335	278.7178333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[2].tag_sram/macro_mem[1].i_ram	99.54208333333335	0	: N
i_cache_subsystem/i_nbdcache/sram_block[2].tag_sram/macro_mem[2].i_ram	378.2599166666667	0	: N
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[0].i_ram	1194.505	0	: N
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[1].i_ram	935.6955833333334	278.7178333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[2].i_ram	1055.1460833333333	736.6114166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[3].i_ram	1274.1386666666667	557.4356666666667	: N
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[4].i_ram	1313.9555	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[5].i_ram	796.3366666666667	0	: N
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[6].i_ram	1294.0470833333334	836.1535	: N
i_cache_subsystem/i_nbdcache/sram_block[3].data_sram/macro_mem[7].i_ram	1294.0470833333334	418.07675	: N
i_cache_subsystem/i_nbdcache/sram_block[3].tag_sram/macro_mem[0].i_ram	318.5346666666667	298.62625	: N
i_cache_subsystem/i_nbdcache/sram_block[3].tag_sram/macro_mem[1].i_ram	238.90100000000004	0	: N
i_cache_subsystem/i_nbdcache/sram_block[3].tag_sram/macro_mem[2].i_ram	318.5346666666667	0	: N
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[0].i_ram	1015.3292500000001	0	: N
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[1].i_ram	816.2450833333334	418.07675	: N
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[2].i_ram	995.4208333333335	696.7945833333333	: N
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[3].i_ram	1294.0470833333334	696.7945833333333	: N
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[4].i_ram	1254.23025	0	: N
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[5].i_ram	736.6114166666667	0	: N
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[6].i_ram	1194.505	836.1535	: N
i_cache_subsystem/i_nbdcache/sram_block[4].data_sram/macro_mem[7].i_ram	1373.68075	537.52725	: N
i_cache_subsystem/i_nbdcache/sram_block[4].tag_sram/macro_mem[0].i_ram	258.80941666666666	278.7178333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[4].tag_sram/macro_mem[1].i_ram	258.80941666666666	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[4].tag_sram/macro_mem[2].i_ram	457.89358333333337	0	: N
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[0].i_ram	1055.1460833333333	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[1].i_ram	696.7945833333333	298.62625	: N
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[2].i_ram	816.2450833333334	756.5198333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[3].i_ram	1214.4134166666668	696.7945833333333	: N
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[4].i_ram	1373.68075	199.08416666666665	: N
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[5].i_ram	617.1609166666667	0	: N
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[6].i_ram	1134.7797500000001	856.0619166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[5].data_sram/macro_mem[7].i_ram	1274.1386666666667	278.7178333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[5].tag_sram/macro_mem[0].i_ram	557.4356666666667	298.62625	: N
i_cache_subsystem/i_nbdcache/sram_block[5].tag_sram/macro_mem[1].i_ram	159.26733333333334	0	: N
i_cache_subsystem/i_nbdcache/sram_block[5].tag_sram/macro_mem[2].i_ram	557.4356666666667	0	: N
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[0].i_ram	975.5124166666667	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[1].i_ram	955.604	418.07675	: N
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[2].i_ram	836.1535	557.4356666666667	: N
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[3].i_ram	975.5124166666667	557.4356666666667	: N
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[4].i_ram	1254.23025	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[5].i_ram	676.8861666666667	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[6].i_ram	816.2450833333334	895.8787500000001	: N
i_cache_subsystem/i_nbdcache/sram_block[6].data_sram/macro_mem[7].i_ram	1114.8713333333335	418.07675	: N
i_cache_subsystem/i_nbdcache/sram_block[6].tag_sram/macro_mem[0].i_ram	79.63366666666667	298.62625	: N
i_cache_subsystem/i_nbdcache/sram_block[6].tag_sram/macro_mem[1].i_ram	79.63366666666667	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[6].tag_sram/macro_mem[2].i_ram	497.7104166666666	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[0].i_ram	935.6955833333334	0	: N
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[1].i_ram	617.1609166666667	278.7178333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[2].i_ram	875.9703333333334	856.0619166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[3].i_ram	1134.7797500000001	696.7945833333333	: N
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[4].i_ram	1313.9555	0	: N
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[5].i_ram	895.8787500000001	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[6].i_ram	1055.1460833333333	875.9703333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[7].data_sram/macro_mem[7].i_ram	1214.4134166666668	557.4356666666667	: N
i_cache_subsystem/i_nbdcache/sram_block[7].tag_sram/macro_mem[0].i_ram	477.802	278.7178333333334	: N
i_cache_subsystem/i_nbdcache/sram_block[7].tag_sram/macro_mem[1].i_ram	19.908416666666664	0	: N
i_cache_subsystem/i_nbdcache/sram_block[7].tag_sram/macro_mem[2].i_ram	358.3515	139.3589166666667	: N
i_cache_subsystem/i_nbdcache/valid_dirty_sram/macro_mem[0].i_ram	477.802	418.07675	: N
Grp_1	693.4927246507111	1186.431612039779	: N
Grp_2	1031.6566132043297	1106.8048387929923	: N
Grp_3	695.9257740668979	1106.0849045222533	: N
Grp_4	1129.613907990669	1120.7416259831587	: N
Grp_5	718.312140243835	1128.7358840643947	: N
Grp_6	1167.3594808707533	1121.3706788543604	: N
Grp_7	713.7391665489447	1190.1682569164602	: N
Grp_8	113.53344406630004	1011.5703908394644	: N
Grp_9	70.3870765367032	865.6864471446327	: N
Grp_10	101.56156309291853	1132.5291025869183	: N
Grp_12	697.3009346937965	1220.228402098485	: N
Grp_13	1123.6244557794626	1202.5060557620743	: N
Grp_14	719.5725436533735	1182.2271153562224	: N
Grp_15	1161.5577949674948	1146.08175188733	: N
Grp_16	787.1263522659698	1330.918080193721	: N
Grp_17	1183.6602511086066	1128.8702581209905	: N
Grp_18	787.1763503316756	1339.8568928866996	: N
Grp_19	124.56913163412969	1077.9239292884236	: N
Grp_20	120.67224020983167	984.2979436437316	: N
Grp_21	111.78182974551848	1289.3910946552783	: N
Grp_22	1199.14458944659	1280.1689525276408	: N
Grp_23	642.5067453506709	1171.5111542524835	: N
Grp_24	1176.8628472311518	1106.8386918801134	: N
Grp_25	709.7368514516344	1196.514950586744	: N
Grp_26	1172.9275293299684	1052.2130367182776	: N
Grp_27	707.2025386966787	1171.4112120797124	: N
Grp_29	413.20674215558273	995.9356382898932	: N
Grp_30	109.72052197771134	1051.5392404602665	: N
Grp_31	72.29009734031254	997.9203999026612	: N
Grp_32	80.53276203616727	1275.3925527300323	: N
Grp_34	700.0441071917664	1139.6412615071167	: N
Grp_35	1143.991157649963	1146.7986428769896	: N
Grp_36	704.549852097107	1150.6638456170945	: N
Grp_37	1176.0177889124664	1067.7720568817433	: N
Grp_38	844.7878553022737	1191.2107525461604	: N
Grp_41	119.15476973883486	1092.2743183795735	: N
Grp_42	159.48902558844125	944.9212095994117	: N
Grp_43	100.87121716404954	1281.1578705719496	: N
Grp_44	1008.7736677974992	307.8432732164831	: N
Grp_45	717.123534469489	455.62114657397024	: N
Grp_46	802.0679293834647	718.3068407024538	: N
Grp_47	1024.300223216841	594.9942014943339	: N
Grp_48	1003.0737142425128	327.03938137508345	: N
Grp_49	701.3985561710643	455.2337891959762	: N
Grp_50	793.9096607630877	733.5448128421868	: N
Grp_51	1055.9583833808585	579.9775842575423	: N
Grp_52	259.58250603121724	424.6599998022715	: N
Grp_53	174.28404583062925	285.2531722645702	: N
Grp_54	278.2492036473917	278.81172171212035	: N
Grp_55	1014.5591141604536	306.6797005908034	: N
Grp_56	720.2643614496777	462.9818450239644	: N
Grp_57	803.1665162549936	732.4098737978543	: N
Grp_58	1039.5405167331758	600.0343886547179	: N
Grp_59	1020.7141982339645	314.32349771109995	: N
Grp_60	707.7268748966942	447.52961324954157	: N
Grp_61	811.341841851783	740.4423128018775	: N
Grp_62	1057.818186074705	581.090385358818	: N
Grp_63	260.11979580857087	425.44993268300357	: N
Grp_64	178.38230321897092	280.215247536721	: N
Grp_65	272.5348411727047	281.4090261044325	: N
Grp_66	1016.0632554550284	292.92415625659726	: N
Grp_67	718.0552703107281	454.78454696546066	: N
Grp_68	817.7810691486803	744.579087057938	: N
Grp_69	1061.2626296385852	600.0785717940447	: N
Grp_70	1015.575518286928	314.3950409240789	: N
Grp_71	701.4417622920921	453.494984143503	: N
Grp_72	821.6460301422085	747.6027644332665	: N
Grp_73	1057.7439947943485	584.6287464957982	: N
Grp_74	289.8477195611876	433.243869618018	: N
Grp_75	180.46126171177787	275.25329859582496	: N
Grp_76	286.4722575984442	269.02556012528726	: N
Grp_77	1013.2108423280165	298.0828370769116	: N
Grp_78	725.2540088788168	460.97928354425125	: N
Grp_79	802.9235828191432	726.8287479659446	: N
Grp_80	1032.6903106723955	603.8316452419084	: N
Grp_81	1025.2099239912127	307.7597690880662	: N
Grp_82	711.0368920645549	448.31137796556703	: N
Grp_83	808.7643197369355	740.9855799925324	: N
Grp_84	1052.050088804514	584.460413292748	: N
Grp_85	266.9155752909101	427.43731680635665	: N
Grp_86	191.39853952702205	277.8001308377847	: N
Grp_87	267.51592432730763	278.1707815987664	: N
Grp_89	724.8384244891929	461.6319460341512	: N
Grp_90	794.5049170147084	725.4807962423538	: N
Grp_91	1044.4382569231243	609.9860083953225	: N
Grp_93	702.9706388244844	448.20955684532396	: N
Grp_94	812.3090095778989	748.5615917716924	: N
Grp_95	1056.1048071340435	588.154972369619	: N
Grp_96	274.7916796594118	439.4746925759302	: N
Grp_97	197.10882631110692	287.02478818605795	: N
Grp_99	1006.1145676296712	301.7411942894062	: N
Grp_100	712.7439799759097	455.94202679113874	: N
Grp_101	803.3061764212782	732.1514800950039	: N
Grp_102	1039.40729059256	599.721727990624	: N
Grp_103	1020.6445930408145	304.3685905995587	: N
Grp_105	799.3082634961135	734.5845073110573	: N
Grp_106	1055.585520321897	588.3837431339289	: N
Grp_107	274.341763316997	429.77261140921433	: N
Grp_108	174.575507011931	288.0809364324812	: N
Grp_109	280.15492366278926	278.71406786521004	: N
Grp_110	1010.7118919446855	300.6713089700474	: N
Grp_111	718.6064661142524	458.2070774441257	: N
Grp_112	806.958186801363	737.3552452873917	: N
Grp_113	1026.8563074135159	601.0144033154561	: N
Grp_114	1014.6389835363661	309.27748925475953	: N
Grp_115	711.2303783733664	457.9028205705717	: N
Grp_116	787.1424804689817	729.7197704895101	: N
Grp_117	1039.6349048197285	589.1906066073061	: N
Grp_118	250.38439456082077	413.2009747628981	: N
Grp_119	172.19579157982665	292.1216906682346	: N
Grp_120	267.77686340425265	287.8188521211019	: N
Grp_121	1008.4321783950711	301.64391867038455	: N
Grp_122	667.9537384173941	467.5999483693085	: N
Grp_123	800.3986321519185	746.9828473380164	: N
Grp_124	1042.9984121594766	599.006220005224	: N
Grp_126	711.7031746367725	459.06924420867097	: N
Grp_127	794.5617574050431	728.8026347444526	: N
Grp_128	1039.704977213228	586.7684419653824	: N
Grp_129	301.3214218735954	455.09940287263174	: N
Grp_130	182.0387231606363	437.67721842377364	: N
Grp_131	277.48370870473576	297.83361471994516	: N
Grp_132	404.6779879721568	472.8182553050303	: N
Grp_133	182.44354245027833	743.8543991839398	: N
Grp_134	224.27524090036172	724.2503382128568	: N
Grp_135	196.79060592963188	843.7355187270925	: N
Grp_136	116.32518012467756	681.847359211232	: N
Grp_137	71.82418410085788	670.8108653896111	: N
Grp_138	126.74564045469873	745.2765385336314	: N
Grp_139	117.84674886697212	789.4300105834918	: N
Grp_140	100.67054065341043	758.1217665608422	: N
Grp_141	100.53349736756113	754.9053083379266	: N
Grp_142	715.337439689731	876.2994001841922	: N
Grp_148	687.1812343882997	1146.5447096191606	: N
Grp_150	402.935648605143	1100.4858846920179	: N
Grp_154	482.5126694283615	1183.4523537013545	: N
Grp_156	81.37221709288764	844.8502149547763	: N
Grp_157	443.41383754857	658.353738796408	: N
Grp_159	431.01409590286227	767.1504114216092	: N
Grp_160	620.9589276451482	935.5867002990984	: N
Grp_161	551.1643997329332	1041.7542029842116	: N
Grp_162	540.4899742469996	1097.7770851801345	: N
Grp_163	465.33076187329254	1181.7049939827023	: N
Grp_164	694.5320636587871	501.98937288791797	: N
Grp_165	126.93921663807575	535.1991446432712	: N
Grp_166	106.9923005438821	1003.0103725616843	: N
Grp_167	690.3010680815943	749.5063206352962	: N
Grp_169	327.6990456266954	1127.853552986919	: N
Grp_170	639.2831203188165	1150.7534877092032	: N
Grp_171	545.7846461522453	863.8587748480325	: N
Grp_172	3.6497682958566102	565.9487507735628	: N
Grp_173	462.6552437556552	585.3568375148055	: N
Grp_174	396.09351167281835	1119.0549861983936	: N
Grp_175	359.04995613647094	1255.9711968277438	: N
Grp_176	406.8625106117556	611.8232203372412	: N
Grp_177	690.6745168791346	752.3562157796208	: N
Grp_178	230.00649931172657	925.2702491534152	: N
Grp_179	130.53974418199132	760.624132137314	: N
Grp_181	670.2008358145075	560.2301255293532	: N
Grp_182	722.9711423157137	563.8793966161024	: N
Grp_183	400.0065160639428	1123.572323544475	: N
Grp_185	216.92126394081228	937.9185209882887	: N
Grp_186	622.1737130222104	577.3362612824437	: N
Grp_187	459.5117340106066	1177.4303739514237	: N
Grp_188	303.70844427162774	1036.8241971706268	: N
Grp_190	139.01633916622578	779.6482181040185	: N
Grp_193	799.8191328430091	727.1562273855967	: N
Grp_202	1001.9739409164547	322.77615104811326	: N
Grp_203	717.167400630437	459.07074394879874	: N
Grp_204	784.5511340211075	717.4389150755075	: N
Grp_211	391.2422911456976	459.08968949071294	: N
Grp_213	253.73293196467503	1214.6896394942519	: N
Grp_214	6.426388191299409	697.9731943229287	: N
Grp_215	719.3917698062955	807.1624358566739	: N
Grp_221	306.5554465618991	460.7778348291455	: N
Grp_223	702.9737633998467	830.3141867950217	: N
Grp_227	1037.7093879722577	599.8974601487547	: N
Grp_229	706.6891751084991	454.61178485158524	: N
Grp_233	622.5032973715441	941.8422191658393	: N
Grp_234	700.258170146531	825.9674396216755	: N
Grp_235	1006.7951086463997	308.19009207273234	: N
Grp_236	720.3135914427389	466.0385696028606	: N
Grp_237	768.9073681768166	710.443443077187	: N
Grp_238	70.88054824460929	670.5792736964956	: N
Grp_240	714.0674281221445	750.0268554038022	: N
Grp_241	711.1211495640355	808.3799629224916	: N
Grp_242	355.0471991154632	1255.082050366805	: N
Grp_244	197.30378194245495	295.27106187840695	: N
Grp_249	521.6800138874397	1016.1535970594257	: N
Grp_251	702.2743624199	460.50430884635244	: N
Grp_253	373.9573911722614	763.3254857989482	: N
Grp_255	624.5122599590806	933.851109720404	: N
Grp_257	650.0070121713305	800.7453597500019	: N
Grp_258	634.1754564231913	806.6696765566251	: N
Grp_259	727.7451177025542	790.4304625143845	: N
Grp_261	722.2861961658375	796.9427299169888	: N
Grp_262	621.5028169499376	937.1946596877849	: N
Grp_263	698.2818834071047	480.1577523836282	: N
Grp_264	355.08771814500386	586.871985749018	: N
Grp_267	675.9555087748469	469.57656386376095	: N
Grp_268	723.533181815955	547.770132090185	: N
Grp_269	644.6703444815869	474.7942145398308	: N
Grp_270	726.8663698686552	778.2428757703997	: N
Grp_271	604.9939918580671	789.5632174830985	: N
Grp_274	757.1587320751208	697.7520322476829	: N
Grp_275	691.2420961535781	493.12861962704915	: N
Grp_276	320.87602166844016	466.6165357505375	: N
Grp_277	187.3511680484018	449.50862597235664	: N
Grp_278	698.8523588824723	825.9187767114507	: N
Grp_280	189.5636701321057	750.9797800975538	: N
Grp_281	231.604032694293	725.1692225902204	: N
Grp_283	131.17875925147146	686.3142131196213	: N
Grp_284	77.92960048740255	672.708910911457	: N
Grp_285	128.74956557674932	734.2538153389359	: N
Grp_287	128.99144699281263	664.7848269364287	: N
Grp_291	385.6223000272527	1113.6050366963573	: N
Grp_292	631.3167784750364	939.247270159799	: N
Grp_293	92.59844445742422	741.5436048702777	: N
Grp_294	15.833420428893604	772.5284917988682	: N
Grp_295	616.3306744963745	793.9281333028478	: N
Grp_296	33.59035732247626	451.8090104049843	: N
Grp_297	252.75408302761767	1141.659459368617	: N
Grp_298	582.9352009054465	572.1767398891521	: N
Grp_299	17.481214183451968	727.0286627339896	: N
Grp_300	237.97464693348044	1291.3431876566926	: N
Grp_301	633.4588719709687	926.724908462748	: N
Grp_302	487.4512116772879	563.080450682686	: N
Grp_303	169.40833090696887	477.4741725556895	: N
Grp_304	550.3969017989549	523.1685555271058	: N
Grp_305	327.0359821945815	1291.4463918036279	: N
Grp_306	85.05764885495185	623.3679649498202	: N
Grp_307	469.1729635269607	1136.1124563779777	: N
Grp_308	315.7008567024126	1383.7420542175187	: N
Grp_309	452.9208104486344	1264.6850816263993	: N
Grp_310	523.5137382359763	567.8143964255435	: N
Grp_311	496.75110670172285	611.3285939747661	: N
Grp_312	617.0780939415457	841.4355401184589	: N
Grp_313	268.8488914678751	436.02548532150314	: N
Grp_314	628.1052383739492	988.6755839647772	: N
Grp_315	117.87861918014815	673.8737242317053	: N
Grp_316	732.3431837618452	582.0262674560595	: N
Grp_317	411.9597399619649	819.7982620367302	: N
Grp_318	546.7189221227002	847.4949079254613	: N
Grp_319	140.20115958487932	615.8502474307274	: N
Grp_320	170.37999140616554	774.8914864752376	: N
Grp_321	115.2259628215534	523.0161015221431	: N
Grp_322	246.59570651996765	1176.6903406531283	: N
Grp_323	345.431231756966	1187.953671076652	: N
Grp_324	306.7796889959731	1069.3098466794806	: N
Grp_325	332.02257159871135	1223.372734513047	: N
Grp_326	320.06187098375165	1152.5226500485176	: N
Grp_327	630.458927803016	1037.0166404908875	: N
Grp_328	644.540114872849	1047.3839629664624	: N
Grp_329	482.05508088360614	786.3674744935402	: N
Grp_330	56.07935330330785	473.3050014736537	: N
Grp_331	319.49515422347446	753.329884529305	: N
Grp_332	20.20151913650576	616.7693957455023	: N
Grp_333	469.6513034110821	1137.3393874867784	: N
Grp_334	113.95017149828163	488.21256437299627	: N
Grp_335	391.6197091447576	478.03174148318845	: N
Grp_336	304.73893458056517	866.4192304918902	: N
Grp_337	197.26753428584496	849.552173622871	: N
Grp_338	591.1217907103721	673.3690734390786	: N
Grp_339	476.1308835458872	1128.0391076461062	: N
Grp_340	633.8120940455308	528.468319286421	: N
Grp_341	15.36318055583127	610.3773428039455	: N
Grp_342	561.8452991919273	470.7663768186194	: N
Grp_343	4.886378232235664	608.6653470099595	: N
Grp_344	393.8447906608264	785.528721675531	: N
Grp_345	327.4959738814932	557.7356707079978	: N
Grp_346	504.76855034117796	753.6052243238314	: N
Grp_347	621.789568013412	794.2801082725697	: N
Grp_348	306.31723349979376	1331.977443516043	: N
Grp_349	350.79874737899905	709.5408115457093	: N
Grp_350	342.47075723908404	1076.8883456817837	: N
Grp_351	307.03242076027306	1391.9094152152543	: N
Grp_352	616.4066210878385	709.92741077023	: N
Grp_353	117.01705206303416	443.5935841926614	: N
Grp_354	267.62601501580787	767.9667556034545	: N
Grp_355	12.086633429228343	656.6935608029277	: N
Grp_356	243.22472741422789	1271.9645359302253	: N
Grp_357	464.84688683792103	1192.584483292121	: N
Grp_358	245.28913377938355	1366.2655873046547	: N
Grp_359	474.5204725398572	941.6518902747528	: N
Grp_360	474.6088702743289	1073.0057500522619	: N
Grp_361	155.61337983624446	573.6136274985707	: N
Grp_362	382.68293541070193	1335.2670094068067	: N
Grp_363	422.7882965606798	799.0910124590221	: N
Grp_364	499.1877541213562	568.5795870592561	: N
Grp_365	85.37502068604252	803.5285267602826	: N
Grp_366	0	675.1112770409001	: N
Grp_367	523.1921388924549	661.9801865221623	: N
Grp_368	1006.6026496136426	586.7391840907252	: N
Grp_369	465.7958009783967	570.6430111164703	: N
Grp_370	464.54903456002705	1188.7880052292464	: N
Grp_371	606.3694571862519	705.6335125740349	: N
Grp_372	608.1486120159911	760.691571724671	: N
Grp_373	442.43719619709066	657.522738539821	: N
Grp_374	72.73480924206919	713.4410002955909	: N
Grp_375	617.9467706374289	462.0288651869732	: N
Grp_376	392.07299042056144	740.1378903619578	: N
Grp_377	736.8048815203284	588.4398851819916	: N
Grp_378	726.2800818683841	564.3830797813617	: N
Grp_379	257.1810775974871	1065.1401900234657	: N
Grp_380	634.8640930515303	530.3901560938323	: N
Grp_381	454.27169048613285	1274.6786180771899	: N
Grp_382	615.1245987347204	737.242263345555	: N
Grp_383	586.9595913258498	634.2973642367666	: N
Grp_384	606.5878229128858	743.0257706774612	: N
Grp_385	621.0972657059937	856.4973946987908	: N
Grp_386	740.9722266915187	654.7600108971816	: N
Grp_387	469.9576979784325	1063.95914306365	: N
Grp_388	542.5526278136156	604.0490090735129	: N
Grp_389	443.7468568921771	650.1415967305963	: N
Grp_390	21.957563287550016	656.9238378150485	: N
Grp_391	241.82074754562487	666.4672008277988	: N
Grp_392	635.0931722006464	536.6495854217197	: N
Grp_393	724.5809813375845	631.6799277512984	: N
Grp_394	664.3263861056435	926.7746323406849	: N
Grp_395	461.66163677312034	1049.383293203772	: N
Grp_396	606.7743721212005	705.0858994696423	: N
Grp_397	622.7984614920002	711.1880825844603	: N
Grp_398	97.52742663014001	739.7227323331227	: N
Grp_399	612.7362464426702	717.9849323104972	: N
Grp_400	240.81652613324317	881.1410315060648	: N
Grp_401	251.09486013202232	1069.535295272998	: N
Grp_402	626.9834665431184	938.3475954789175	: N
Grp_403	74.24897534948659	569.7835120740743	: N
Grp_404	463.80720046400376	1031.6619860358633	: N
Grp_405	260.1468866250542	541.676561572995	: N
Grp_406	691.3233662136323	852.8232090436002	: N
Grp_407	473.7187032982095	1135.5899236378584	: N
Grp_408	559.773406020893	935.8544899616744	: N
Grp_409	174.85089868813242	792.9949535545661	: N
Grp_410	724.1610463531301	781.4750885624142	: N
Grp_411	0	493.431989759965	: N
Grp_412	626.6062397278914	862.5992210226378	: N
Grp_413	69.88350033126295	575.3578176302998	: N
Grp_414	161.36461195388227	727.9995197454514	: N
Grp_415	735.2874922248092	578.6866560320507	: N
Grp_416	536.3202938249444	725.2877211636026	: N
Grp_417	221.75943284603372	917.8893908927535	: N
Grp_418	477.0305937930104	1129.1827296805031	: N
Grp_419	505.54076257284817	706.7104780687688	: N
Grp_420	669.2313358983744	581.1243520042206	: N
Grp_421	462.8396015290917	1187.7370234879559	: N
Grp_422	634.3646584534376	473.7497273906057	: N
Grp_423	192.50988460316518	835.0742304672378	: N
Grp_424	224.82733208428357	878.8084988938579	: N
Grp_425	703.1603419260886	504.41859598966295	: N
Grp_426	627.3850851662	578.4315067230248	: N
Grp_427	605.3094820486765	754.3309081936094	: N
Grp_428	545.4708152039698	592.9121161415818	: N
Grp_429	368.84718515546905	1386.7952372087411	: N
Grp_430	391.38071336305825	454.562171291483	: N
Grp_431	250.26215376593635	1229.3432559161186	: N
Grp_432	398.26208702750466	566.587298028006	: N
Grp_433	259.2849909162577	469.4542797857349	: N
Grp_434	349.8105668400441	1084.45877596833	: N
Grp_435	76.78684441793621	565.39518494051	: N
Grp_436	172.98305129581118	522.9827981940433	: N
Grp_437	632.7247679274285	540.7494898395422	: N
Grp_438	717.1924003550305	694.9052944565866	: N
Grp_439	442.9516773110095	653.4699370131835	: N
Grp_440	68.94258011576639	683.1217810532108	: N
Grp_441	453.725836862933	1326.649247714359	: N
Grp_442	327.9827064642445	1054.140093309483	: N
Grp_443	408.31536607800723	552.4043506239303	: N
Grp_444	452.52165490482184	886.6595173553196	: N
Grp_445	179.76163488166566	815.2226702542911	: N
Grp_446	234.49017530583743	954.1359919407327	: N
Grp_447	385.9983012759603	1169.472666526143	: N
Grp_448	150.3444619166073	616.3411197744289	: N
Grp_449	120.0242373818642	440.59741010506303	: N
Grp_450	559.069963737046	548.6034801822756	: N
Grp_451	107.5433455009734	794.1870795431844	: N
Grp_452	257.73722330574196	525.1162943419658	: N
Grp_453	633.1579687272073	528.7641860185877	: N
Grp_454	260.0254452313525	783.1239081558072	: N
Grp_455	370.6572446325566	662.5944699631079	: N
Grp_456	166.40527548224466	763.2578866001618	: N
Grp_457	140.55420886892912	577.5689275658872	: N
Grp_458	625.0246632594052	839.2123318299672	: N
Grp_459	544.637871701007	807.4218193477144	: N
Grp_460	485.48113674665865	1119.5648844350894	: N
Grp_461	106.47871589942565	444.9350206742592	: N
Grp_462	599.1496594791346	634.735445640418	: N
Grp_463	598.8342041664944	484.76340067400633	: N
Grp_464	525.5914620549854	671.376794495579	: N
Grp_465	622.0782266728731	859.8573381522452	: N
Grp_466	619.6766762372055	855.3324013116599	: N
Grp_467	364.2220098687854	1093.356784377192	: N
Grp_468	303.8094984972615	913.857924425865	: N
Grp_469	398.08184710814925	927.2246314127997	: N
Grp_470	590.1942517773884	642.0745408403559	: N
Grp_471	264.61705042985403	1241.9558649160685	: N
Grp_472	474.93307245852094	1064.5736318718277	: N
Grp_473	610.7721872348214	792.377887882304	: N
Grp_474	10.09344609005759	731.7582058585826	: N
Grp_475	363.55677061864253	678.1838525217493	: N
Grp_476	630.9961193382944	577.7687129976484	: N
Grp_477	259.3480584404658	476.4375623609408	: N
Grp_478	371.0394441251485	1017.4199146667063	: N
Grp_479	266.4235184292805	1185.1417230482978	: N
Grp_480	718.879238407875	741.2143368954203	: N
Grp_481	390.15690793200235	1039.2948799161175	: N
Grp_482	374.7209000591359	878.318786188712	: N
Grp_483	681.1883749255741	784.7695922883535	: N
Grp_484	632.1105708534687	654.4766944217804	: N
Grp_485	549.6915261127505	988.8453991094535	: N
Grp_486	753.2431352418611	726.8108946493562	: N
Grp_487	253.96980245362428	473.8281147409995	: N
Grp_488	156.115829231962	712.2978188788094	: N
Grp_489	686.3351721702273	739.8409967095623	: N
Grp_490	469.921549909248	941.9412884455347	: N
Grp_491	292.03569236434424	996.69482347293	: N
Grp_492	467.5035709742588	1191.5416339936392	: N
Grp_494	706.2570466103791	509.1351213952157	: N
Grp_495	462.44744647455576	1050.6406444602585	: N
Grp_496	626.2627637470403	856.303904571062	: N
Grp_497	92.97515526378993	774.7401222540115	: N
Grp_498	378.87103240248183	1374.4621560211929	: N
Grp_499	626.5250854639988	579.9421418421116	: N
Grp_500	511.2290518066296	619.510944555833	: N
Grp_501	311.69551131900363	935.0466444399468	: N
Grp_502	314.92473239341746	591.6131057864853	: N
Grp_503	601.1223669242333	575.6178579072688	: N
Grp_504	322.14556133173306	1186.670136738353	: N
Grp_505	263.0706304115438	834.6586298653224	: N
Grp_506	241.5006849184936	519.8450328764517	: N
Grp_507	616.3668787928099	792.8972882917008	: N
Grp_508	727.4575911097539	683.7548296184635	: N
Grp_509	329.9149491132305	1127.2781949783946	: N
Grp_510	463.0329647625543	1187.1279435296267	: N
Grp_511	628.1477376829367	1088.6046035448094	: N
Grp_512	693.6237400310844	850.5223454050979	: N
Grp_513	464.5456674000181	927.2144308825613	: N
Grp_514	435.4273172520056	767.1605179056166	: N
Grp_515	400.01810255827576	922.6549091814701	: N
Grp_516	534.4705036358878	1093.2359782851627	: N
Grp_517	404.9496925393342	876.8192421054508	: N
Grp_518	250.59478076238204	999.0169398259997	: N
Grp_519	598.8599082143718	651.1662825509322	: N
Grp_520	611.8245107127134	789.3937440974136	: N
Grp_521	325.6530204427049	772.4226019330589	: N
Grp_522	546.8010279735523	800.3559406932538	: N
Grp_523	255.91910726635862	779.77453428084	: N
Grp_524	533.2069091081484	612.5324865637128	: N
Grp_525	505.84287464993747	771.5888597346091	: N
Grp_526	511.0106082249714	934.9983978638137	: N
Grp_527	536.418651108468	872.6058346344955	: N
Grp_528	249.27165393507576	724.2199671379149	: N
Grp_529	619.2465052202181	544.5159230175661	: N
Grp_530	318.8614237337548	570.7110147676589	: N
Grp_531	276.83018863298526	596.2645836672534	: N
Grp_532	15.367883105976127	765.9639983148069	: N
Grp_533	309.66579786024556	656.9327277176849	: N
Grp_534	459.3525649761644	1232.5471028096442	: N
Grp_535	415.3493039434706	1093.7775162525827	: N
Grp_536	233.96548063774267	1065.8048330101292	: N
Grp_537	238.21106552855267	1068.5025614955	: N
Grp_538	369.4044370842238	506.951377741979	: N
Grp_539	450.2820539355653	1036.0147499224151	: N
Grp_540	226.62484186649706	605.8204930630594	: N
Grp_541	302.5125972980886	1259.2457458635647	: N
Grp_542	268.8290325417965	1107.8550433258463	: N
Grp_543	533.9201422231238	882.511571902698	: N
Grp_544	450.8929867127879	1399.894925488718	: N
Grp_545	417.2867645239783	1229.1259504213954	: N
Grp_546	538.2445971993105	883.862336084233	: N
Grp_547	406.6722078134799	556.645984836753	: N
Grp_548	682.821009320361	798.3552783658632	: N
Grp_549	449.19557965758185	614.142565908084	: N
Grp_550	440.7085881802731	1009.3812973680242	: N
Grp_551	626.9102370548495	1033.7359350184656	: N
Grp_552	18.608956669648876	461.71129781721515	: N
Grp_553	632.3542422782493	926.8673762308758	: N
Grp_554	260.0459384385251	818.1183762339898	: N
Grp_555	536.8923198510607	886.0439050085982	: N
Grp_556	266.9353935005018	1323.393788072844	: N
Grp_557	180.65566930746616	557.5765896705323	: N
Grp_558	637.2690773112291	644.2950729634879	: N
Grp_559	295.2894797032283	1064.953667452356	: N
Grp_560	248.66495734004204	790.681758945392	: N
Grp_561	418.69185449366626	843.2684146887057	: N
Grp_562	63.5892472556799	519.2380347537342	: N
Grp_563	542.0463655845008	1045.1799206260546	: N
Grp_564	423.39066708310025	716.2005788586226	: N
Grp_565	204.40654500659974	983.1973932323026	: N
Grp_566	463.3381455439116	843.2761066194878	: N
Grp_567	552.5508341154866	941.0417845643221	: N
Grp_568	445.51832183307334	889.492000054403	: N
Grp_569	216.09745193847192	737.1204335640181	: N
Grp_570	0	549.0451369769969	: N
Grp_571	481.099352646073	602.9772696619752	: N
Grp_572	342.7832706383177	943.3895263967913	: N
Grp_573	346.0112355828562	554.9462979041405	: N
Grp_574	369.1932686815999	989.7531928593555	: N
Grp_575	447.9291127633694	661.6535499043516	: N
Grp_576	394.0263669347985	1164.831165466359	: N
Grp_577	513.1873230849382	773.7377997811054	: N
Grp_578	764.4135351992178	705.1877317036949	: N
Grp_579	395.9428257467736	867.6790172492753	: N
Grp_580	499.31429288237837	998.7113390366894	: N
Grp_581	623.6878139129817	1007.7064472648271	: N
Grp_582	550.0347832131083	833.2177827163566	: N
Grp_583	337.466303356725	868.6666115015531	: N
Grp_584	637.1558393428377	529.0516847871284	: N
Grp_585	7.486204004851288	761.7777806201514	: N
Grp_586	711.8422068311335	532.0772404219452	: N
Grp_587	555.8664890666377	923.197854299178	: N
Grp_588	319.34226878956224	989.9786708194645	: N
Grp_589	498.70079086380554	994.7332978489552	: N
Grp_590	65.27544300920061	789.6351864615965	: N
Grp_591	553.9190353055463	526.1389944392474	: N
Grp_592	350.4646508372365	759.8236464145032	: N
Grp_593	244.39718386072755	662.0336362138739	: N
Grp_594	479.0280516907815	837.3846094300748	: N
Grp_595	242.55218918932016	1121.5343662756934	: N
Grp_596	0	498.3471002795665	: N
Grp_597	184.98248192286673	454.4296126303457	: N
Grp_598	319.0561138869252	1343.6015322937283	: N
Grp_599	404.38296491430566	1219.1849063690147	: N
Grp_600	530.5642805392011	627.0824342833787	: N
Grp_601	167.4657592058608	811.1360116589452	: N
Grp_602	382.38813565641425	950.9946190959733	: N
Grp_603	234.70236175418435	1334.07698844943	: N
Grp_604	304.3229134273197	703.6989340520521	: N
Grp_605	625.6368962513046	627.445761949876	: N
Grp_606	520.4235061171007	664.9351906844894	: N
Grp_607	506.9950989991065	766.9166064508927	: N
Grp_608	691.0483570399199	721.8776637367572	: N
Grp_609	578.9219908238867	514.2142948287717	: N
Grp_610	479.6772038095579	841.0829016164593	: N
Grp_611	184.08074428602518	831.4369520667072	: N
Grp_612	367.6546157417909	880.0555403067899	: N
Grp_613	406.0741506529143	877.6329333638317	: N
Grp_614	542.9545657144407	796.0605403179358	: N
Grp_615	432.5853159935319	1369.7456308637147	: N
Grp_616	437.2646381111651	719.4388462550353	: N
Grp_617	395.38879369199685	559.6441067961865	: N
Grp_618	446.57944053990735	646.5384039108351	: N
Grp_619	545.2541139834227	798.630000115657	: N
Grp_620	547.4752556116849	847.5648608353245	: N
Grp_621	680.7090015522544	633.6523493491188	: N
Grp_622	481.66869699022726	1123.4615085231555	: N
Grp_623	455.6650789329037	889.5468545276415	: N
Grp_624	163.30246720519114	678.2186707731864	: N
Grp_625	406.2753802700939	742.0384349070997	: N
Grp_626	303.65445867674504	884.2993723400601	: N
Grp_627	557.5693219359313	936.68511836183	: N
Grp_628	339.5012127534567	818.7592483176576	: N
Grp_629	81.9450389479473	702.5558457475104	: N
Grp_630	500.8874860660786	934.8168144553896	: N
Grp_631	433.67551535211186	759.1448206368784	: N
Grp_632	404.05366627611073	529.6394152939986	: N
Grp_633	466.37554423594844	848.0964352409677	: N
Grp_634	715.3676154798151	629.275781329825	: N
Grp_635	168.72567055505178	663.1398472834949	: N
Grp_636	453.8337831975336	1328.6823051850356	: N
Grp_637	360.13251586431596	631.2305806938124	: N
Grp_638	274.5052254190961	791.4580613754912	: N
Grp_639	555.3729364243853	989.3755039917004	: N
Grp_640	188.81972124016806	611.478608822452	: N
Grp_641	478.51537190265634	1004.030418247625	: N
Grp_642	508.06507492258515	931.1159271672296	: N
Grp_643	414.8377121242665	604.2044740342744	: N
Grp_644	329.1445323304821	777.5886181663585	: N
Grp_645	722.3428535047424	671.9536368691279	: N
Grp_646	364.1400600706902	802.3903678630943	: N
Grp_647	595.6261535125436	1086.7340988574074	: N
Grp_648	353.4311723557973	602.5758018084456	: N
Grp_649	556.5383341544083	935.5946829548454	: N
Grp_650	707.9115346321466	527.7343176202854	: N
Grp_651	511.14220969152143	997.7151336571757	: N
Grp_652	351.20948226349697	939.2430746699117	: N
Grp_653	368.79305819371353	598.1232067795379	: N
Grp_654	64.49978560706623	518.5398472741008	: N
Grp_655	728.8228931483523	680.0905811551447	: N
Grp_656	247.62677410443754	1062.1083025320452	: N
Grp_657	174.11344707207363	677.2067496852969	: N
Grp_658	738.5017040433534	643.2115483745297	: N
Grp_659	294.6300130634931	630.6971444437316	: N
Grp_660	333.6516989927556	571.2509455724978	: N
Grp_661	637.5700173341093	910.2773443930754	: N
Grp_662	406.97224412165093	1308.1899487412663	: N
Grp_663	440.91497796926217	652.6486181800756	: N
Grp_664	323.76780641446106	494.3257493549628	: N
Grp_665	374.8263518208445	1245.8934393193208	: N
Grp_666	272.8955422996129	940.7901553015395	: N
Grp_667	248.72831943639798	472.93911841881027	: N
Grp_668	684.8423360570619	798.0120639376927	: N
Grp_669	307.5378641415038	711.8426806834035	: N
Grp_670	614.2358565161206	1086.3708392683882	: N
Grp_671	86.65943646518414	623.1074844989078	: N
Grp_672	719.68526206415	508.8298385531445	: N
Grp_673	75.16597582127287	803.6521394952738	: N
Grp_674	457.8460172228372	1063.7851681089398	: N
Grp_675	366.25064229547485	1324.76850752706	: N
Grp_676	547.9003005465885	985.7943293973084	: N
Grp_677	444.79746605874163	648.6805820289221	: N
Grp_678	400.85871661729544	470.27168966643217	: N
Grp_679	614.3667677153871	1089.5612002964363	: N
Grp_680	241.9733473994277	878.908210890547	: N
Grp_681	445.9329433385884	980.4938879288887	: N
Grp_682	715.1508000108837	533.5908727341575	: N
Grp_683	227.33840156303083	659.3100669709866	: N
Grp_684	376.11258519958176	1050.7184505502246	: N
Grp_685	547.373834769632	845.013064460808	: N
Grp_686	179.74740510808144	801.9053629231585	: N
Grp_687	433.1781613926202	780.7644114843212	: N
Grp_688	629.1075673595307	986.14832854581	: N
Grp_690	536.3595518795242	724.7317539080072	: N
Grp_691	199.6640475340405	892.5797425505859	: N
Grp_692	162.6165487255864	509.20206937479725	: N
Grp_693	738.3528917079403	582.0876756046861	: N
Grp_694	259.7304476097993	598.5166449916353	: N
Grp_695	536.9408900799491	1044.6237561992327	: N
Grp_696	619.533601151381	632.3485382475039	: N
Grp_697	557.971505231589	560.4661574325096	: N
Grp_698	53.23665477791683	567.9587388651532	: N
Grp_699	596.2337273306638	744.4141315658952	: N
Grp_700	549.2738532638715	483.27675425429743	: N
Grp_701	362.9832899967684	796.5202598491828	: N
Grp_702	338.0153384774499	818.4091473891154	: N
Grp_703	452.32023837586746	1057.7530787609987	: N
Grp_704	263.89540767254346	540.5896636219709	: N
Grp_705	447.55617730207837	972.4730146787955	: N
Grp_706	68.01410449932774	583.9937875963049	: N
Grp_707	400.3791634588684	560.9787361797775	: N
Grp_708	649.1814849759273	979.2937045695443	: N
Grp_709	730.6818669664262	630.4754789992692	: N
Grp_710	446.71558926993197	644.7092250949191	: N
Grp_711	688.9239584532002	489.25951693429465	: N
Grp_712	546.1522316592751	979.7272589663762	: N
Grp_713	407.86471853003013	732.6039631728695	: N
Grp_714	440.2337164862207	770.312957890692	: N
Grp_715	253.65386667763053	475.77748762716203	: N
Grp_716	195.82256934545848	564.043811128573	: N
Grp_717	674.9914364532399	690.5310235336339	: N
Grp_718	698.4306727172388	846.2289076425646	: N
Grp_719	533.2623668686322	883.0789222842111	: N
Grp_720	677.6681311086069	679.5290547178087	: N
Grp_721	437.83309362902054	697.0386528915828	: N
Grp_722	543.2042069072843	805.9240643266994	: N
Grp_723	524.8503904512346	679.103595866102	: N
Grp_724	323.3599763873724	1119.884658886537	: N
Grp_725	449.39856807415975	963.2013200612155	: N
Grp_726	2.498641482036419	551.858178618618	: N
Grp_727	623.0307135513395	835.3064021087278	: N
Grp_728	365.4953082896868	1248.6461022963456	: N
Grp_729	362.06410178182455	824.5340534857058	: N
Grp_730	425.11411097137807	704.9958618521148	: N
Grp_731	522.0710071122909	719.3840824720527	: N
Grp_732	169.35077298224292	568.9396008394128	: N
Grp_733	608.365784831317	1088.5826014218294	: N
Grp_734	629.6051571304127	668.5693762122866	: N
Grp_735	251.33374327828406	798.666538594402	: N
Grp_736	547.195656570709	986.0652577281843	: N
Grp_737	679.7954838037583	635.6838462306034	: N
Grp_738	443.50498046959177	1023.0623601471325	: N
Grp_739	635.8916179214333	1029.6480231211538	: N
Grp_740	678.3922353529343	709.6000251930446	: N
Grp_741	320.80990799401457	510.3265643618394	: N
Grp_742	254.4095791568772	1183.8041976241218	: N
Grp_743	439.17800406430507	691.4519264544015	: N
Grp_744	629.9372425369595	987.748766068523	: N
Grp_745	544.0011582420955	586.6269924251832	: N
Grp_746	442.5113542391024	883.9657074867054	: N
Grp_747	453.9171102516775	1380.867242255879	: N
Grp_748	215.1339992559279	603.6128195225853	: N
Grp_749	549.164126441669	841.9245916252058	: N
Grp_750	246.06032458438992	1124.8380181671569	: N
Grp_751	239.79221367543116	1395.5306443327715	: N
Grp_752	710.307987026564	459.30467001727766	: N
Grp_753	448.9306918970277	712.5623627341957	: N
Grp_754	634.0638001412261	538.669039006038	: N
Grp_755	185.7038002726016	993.2326366772554	: N
Grp_756	304.45211115596095	644.8203260814663	: N
Grp_757	723.9912738517932	791.3531617755426	: N
Grp_758	312.3858846916676	1275.3639733063958	: N
Grp_759	536.8015670197944	1053.1199042850942	: N
Grp_760	686.816222578892	865.3885516679505	: N
Grp_761	233.11960126434175	1389.217959339235	: N
Grp_762	540.2404841950854	1095.5176078919956	: N
Grp_763	488.1661525807111	824.7358697906586	: N
Grp_764	452.7053611939082	954.8448599396432	: N
Grp_765	404.58523341111453	513.9472950826165	: N
Grp_766	3.43665372881604	605.2384774537977	: N
Grp_767	241.8526354509534	542.5366902167692	: N
Grp_768	458.1462693234571	985.5150410641896	: N
Grp_769	625.1721164308129	1025.0003166993347	: N
Grp_770	354.9177166512707	469.9216871007717	: N
Grp_771	390.7945509844108	1289.7503417590112	: N
Grp_772	341.76793621628707	550.4846845064803	: N
Grp_773	271.2717252187201	591.0697929472877	: N
Grp_774	240.51380694365977	728.0856746945924	: N
Grp_775	463.2594945170259	1185.8078161965539	: N
Grp_776	540.1232681245228	1092.6371931810766	: N
Grp_777	493.43320336871875	1001.2069248545524	: N
Grp_778	258.9253496722202	821.9917952979404	: N
Grp_779	481.95276220944703	1123.6397130195776	: N
Grp_780	689.2104171468516	566.7579390625227	: N
Grp_781	407.41724762230547	597.3695822053869	: N
Grp_782	371.7538627295662	631.0337832866936	: N
Grp_783	543.6779413765835	1049.1862361424332	: N
Grp_784	438.4957777993801	994.0372178312923	: N
Grp_785	318.04314646159804	838.2400348892977	: N
Grp_786	524.7991440477441	711.8113087896389	: N
Grp_787	87.90056966645489	626.9219835042101	: N
Grp_788	531.0009485123597	884.1448238891701	: N
Grp_789	535.3916788413005	875.0648439323757	: N
Grp_790	395.4319295294107	926.7123114310313	: N
Grp_791	382.5408993420566	1404.1172275786846	: N
Grp_792	355.5971669712759	1088.3151472649645	: N
Grp_793	445.02112429868856	651.7099862880284	: N
Grp_794	1141.8533731855302	1137.7863144291198	: N
Grp_799	220.11689214917925	896.0161947346932	: N
Grp_801	977.2081314898192	1124.0542582153898	: N
Grp_802	401.31261654728246	1156.782000043409	: N
Grp_812	984.9588203332544	1094.3354408960172	: N
Grp_817	508.34640880796223	34.489170242278306	: N
Grp_818	955.5158884093072	561.2058010907432	: N
Grp_819	1004.913850993109	398.9921412742162	: N
Grp_820	196.9725825795235	283.2266466653657	: N
Grp_822	1185.9950866064391	850.6351954455314	: N
Grp_824	295.29021309742757	164.29767500955128	: N
Grp_825	1064.39663038419	650.8612354118101	: N
Grp_827	755.0411784757606	34.90014309236125	: N
Grp_829	251.20307346816722	266.8598061485382	: N
Grp_832	1212.6885729642238	813.2550818776693	: N
Grp_834	189.03571100675873	31.596677677760415	: N
Grp_837	0	457.3918867524523	: N
Grp_838	210.34023610448062	458.973637874398	: N
Grp_839	2.1830517578121444	521.0026581346092	: N
Grp_841	77.4211976295118	836.0888243644208	: N
Grp_843	711.9568668359557	886.3190727957857	: N
Grp_844	709.7914685089661	880.9257771492543	: N
Grp_846	693.5631528991946	1071.1035299391665	: N
Grp_849	601.4786782587021	1141.874993751419	: N
Grp_851	626.3611683684635	1132.6666475004276	: N
Grp_853	683.9211074984267	1118.10160239832	: N
Grp_855	166.22274184356814	1003.7452619963672	: N
Grp_878	421.74828497351837	501.0187986815613	: N
Grp_884	794.0901124127756	1182.2183862686184	: N
Grp_896	673.0559473544376	901.5557805319652	: N
Grp_897	674.2756033775618	898.618604734598	: N
Grp_898	422.3310003321649	494.5260581629957	: N
Grp_900	515.1346693454601	618.893383790492	: N
Grp_905	541.1782663363196	1083.1964123617654	: N
Grp_909	461.0168024261667	1106.3295326818402	: N
Grp_929	265.4549353090478	461.3850086065752	: N
Grp_932	728.8452892901406	744.7612641922983	: N
Grp_935	719.7357039586246	749.2911767350378	: N
Grp_936	715.3422701973228	792.8914379538272	: N
Grp_956	463.41971238601263	39.768368234858954	: N
Grp_1005	729.9825978088223	500.8851024008043	: N
Grp_1006	377.75916419899835	1239.841097439388	: N
Grp_1008	514.4388544049465	461.8118193253347	: N
Grp_1023	713.2554765906362	799.3408864260449	: N
Grp_1038	706.306607976305	513.4741333356595	: N
Grp_1039	1021.9340990700812	877.6919061376442	: N
Grp_1041	710.4542563226662	829.3581707977518	: N
Grp_1054	99.79571026260825	752.7629421774892	: N
Grp_1057	383.92030343866764	620.221829672524	: N
Grp_1081	674.2215859266051	898.0709546753441	: N
Grp_1083	527.500806989812	507.9437528867981	: N
Grp_1092	403.36378103962795	737.5106820614252	: N
Grp_1105	518.5334472334425	618.9538295186247	: N
Grp_1106	506.6082446459277	618.8641828340005	: N
Grp_1110	174.08000756482687	565.7136902252553	: N
Grp_1125	744.7288400741892	557.773085825443	: N
Grp_1126	419.2103143952791	492.589004683732	: N
Grp_1127	419.67985888374943	487.8214395551455	: N
Grp_1129	741.9819370100452	556.2170069410607	: N
Grp_1131	421.25793802311495	515.3340173423145	: N
Grp_1132	419.3916831066565	486.03695596265	: N
Grp_1138	733.1531157962937	512.7547597021286	: N
Grp_1140	524.937297014648	492.6331924487708	: N
Grp_1150	1002.3016836853963	310.3295023612726	: N
Grp_1161	501.3465378549695	630.8571023988897	: N
Grp_1162	786.191966593233	585.6963420458733	: N
Grp_1168	230.71827207227184	1045.2231258029135	: N

/* Debian's only Xtensa assembler is for the lx106 (ESP8266). These macros add the LX7 opcodes it lacks. */
.irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; .set .La\n, \n; .endr
.macro op24 w; .byte (\w)&255, ((\w)>>8)&255, ((\w)>>16)&255; .endm
.macro rrr name, base
.macro \name r,s,t; op24 (\base|.L\r<<12|.L\s<<8|.L\t<<4); .endm
.endm
rrr muluh,0xa20000; rrr mulsh,0xb20000
rrr quou,0xc20000;  rrr quos,0xd20000; rrr remu,0xe20000; rrr rems,0xf20000
rrr min,0x430000;   rrr max,0x530000;  rrr minu,0x630000; rrr maxu,0x730000
.macro sext r,s,b;   op24 (0x230000|.L\r<<12|.L\s<<8|(\b-7)<<4); .endm
.macro s32c1i t,s,o; op24 (0x00e002|(\o/4)<<16|.L\s<<8|.L\t<<4); .endm
.macro entry s,n;    op24 (0x000036|(\n/8)<<12|.L\s<<8); .endm
.macro movsp t,s;    op24 (0x001000|.L\s<<8|.L\t<<4); .endm
.macro callx4 s;     op24 (0x0000d0|.L\s<<8); .endm
.macro callx8 s;     op24 (0x0000e0|.L\s<<8); .endm
.macro retw;         op24 0x000090; .endm
.macro retw.n;       .byte 0x1d, 0xf0; .endm
.macro s32e t,s,o;   op24 (0x490000|((\o+64)/4)<<12|.L\s<<8|.L\t<<4); .endm
.macro l32e t,s,o;   op24 (0x090000|((\o+64)/4)<<12|.L\s<<8|.L\t<<4); .endm
.macro rotw n;       op24 (0x408000|(\n&15)<<4); .endm
.macro rfwo;         op24 0x003400; .endm
.macro rfwu;         op24 0x003500; .endm
.set .Lscompare1,12; .set .Lwindowbase,72; .set .Lwindowstart,73; .set .Latomctl,99
.set .Lepc1,177; .set .Lexcsave1,209; .set .Lps,230; .set .Lvecbase,231; .set .Lexccause,232; .set .Lccount,234
.macro rsr t,sr;     op24 (0x030000|.L\sr<<8|.L\t<<4); .endm
.macro wsr t,sr;     op24 (0x130000|.L\sr<<8|.L\t<<4); .endm

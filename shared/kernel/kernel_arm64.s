//go:build !purego

#include "textflag.h"

// A row of a panel takes two registers. The routines follow those in _generate.
// The assembler's only vector arithmetic on floats is multiply-add.

#define CLEAR(v) VEOR v.B16, v.B16, v.B16

// FINISH_ROW writes alpha (F30) · factor (at R4, if set) · (V0, V1) to R0, added to it if R10 is set.
#define FINISH_ROW \
	FMOVS F30, F2 \
	CBZ R4, scaled \
	FMOVS.P 4(R4), F3 \
	FMULS F3, F2 \
scaled: \
	VDUP V2.S[0], V2.S4 \
	CLEAR(V4) \
	CLEAR(V5) \
	CBZ R10, added \
	VLD1 (R0), [V4.S4, V5.S4] \
added: \
	VFMLA V2.S4, V0.S4, V4.S4 \
	VFMLA V2.S4, V1.S4, V5.S4 \
	VST1.P [V4.S4, V5.S4], 32(R0)

// PRODUCT is a sparse product. TERM may change the source row in V4 and V5. V6 holds the entry's weight, or ones.
#define PRODUCT(TERM) \
	MOVD dst+0(FP), R0 \
	MOVD src+8(FP), R1 \
	MOVD own+16(FP), R2 \
	MOVD diagonal+24(FP), R3 \
	MOVD factors+32(FP), R4 \
	MOVD weights+40(FP), R5 \
	MOVD offsets+48(FP), R6 \
	MOVD columns+56(FP), R7 \
	MOVD ahead+64(FP), R8 \
	MOVD rows+72(FP), R9 \
	MOVD keep+80(FP), R10 \
	FMOVS alpha+88(FP), F30 \
	FMOVS $1.0, F31 \
	VDUP V31.S[0], V31.S4 \
	VMOV V31.B16, V6.B16 \
row: \
	CLEAR(V0) \
	CLEAR(V1) \
	LDP (R6), (R11, R12) \
	ADD $8, R6 \
	SUBS R11, R12 \
	BEQ summed \
entry: \
	MOVWU.P 4(R8), R13 \
	ADD R13<<5, R1, R13 \
	PRFM (R13), PLDL2KEEP \
	MOVWU.P 4(R7), R13 \
	ADD R13<<5, R1, R13 \
	VLD1 (R13), [V4.S4, V5.S4] \
	TERM \
	CBZ R5, weighed \
	VLD1R.P 4(R5), [V6.S4] \
weighed: \
	VFMLA V6.S4, V4.S4, V0.S4 \
	VFMLA V6.S4, V5.S4, V1.S4 \
	SUBS $1, R12 \
	BNE entry \
summed: \
	CBZ R3, augmented \
	VLD1R.P 4(R3), [V2.S4] \
	VLD1 (R2), [V4.S4, V5.S4] \
	VFMLA V2.S4, V4.S4, V0.S4 \
	VFMLA V2.S4, V5.S4, V1.S4 \
augmented: \
	FINISH_ROW \
	ADD $32, R2 \
	SUBS $1, R9 \
	BNE row

#define AS_IT_IS

// LESS_OWN subtracts the row at R2, and shifts the sign bits out.
#define LESS_OWN \
	VLD1 (R2), [V2.S4, V3.S4] \
	VFMLS V31.S4, V2.S4, V4.S4 \
	VFMLS V31.S4, V3.S4, V5.S4 \
	VSHL $1, V4.S4, V4.S4 \
	VSHL $1, V5.S4, V5.S4 \
	VUSHR $1, V4.S4, V4.S4 \
	VUSHR $1, V5.S4, V5.S4

TEXT ·sumNEON(SB), NOSPLIT, $0-92
	PRODUCT(AS_IT_IS)
	RET

TEXT ·distanceNEON(SB), NOSPLIT, $0-92
	PRODUCT(LESS_OWN)
	RET

TEXT ·scaleAddNEON(SB), NOSPLIT, $0-44
	MOVD  dst+0(FP), R0
	MOVD  src+8(FP), R1
	MOVD  factors+16(FP), R4
	MOVD  rows+24(FP), R9
	MOVD  keep+32(FP), R10
	FMOVS alpha+40(FP), F30

row:
	VLD1.P 32(R1), [V0.S4, V1.S4]
	FINISH_ROW
	SUBS   $1, R9
	BNE    row
	RET

// SHUFFLE puts v with lane j taken from lane j ^ 1, j ^ 2 and j ^ 3 in V4, V5 and V6.
#define SHUFFLE(v) \
	VREV64 v.S4, V4.S4 \
	VEXT $8, v.B16, v.B16, V5.B16 \
	VREV64 V5.S4, V6.S4

// The tile is in V16 to V31: its row k in V(16 + 2k) and V(17 + 2k).

// OUTER adds v and its shuffles, each times x, to four half rows of the tile.
#define OUTER(v, x, t0, t1, t2, t3) \
	VFMLA v.S4, x.S4, t0.S4 \
	VFMLA V4.S4, x.S4, t1.S4 \
	VFMLA V5.S4, x.S4, t2.S4 \
	VFMLA V6.S4, x.S4, t3.S4

// INNER adds v and its shuffles, each times its half row of the tile, to x.
#define INNER(v, x, t0, t1, t2, t3) \
	VFMLA v.S4, t0.S4, x.S4 \
	VFMLA V4.S4, t1.S4, x.S4 \
	VFMLA V5.S4, t2.S4, x.S4 \
	VFMLA V6.S4, t3.S4, x.S4

// MEET combines the row in V0 and V1 with the one in V2 and V3 and the tile, and prefetches from R3.
#define MEET(STEP) \
	PRFM (R3), PLDL2KEEP \
	ADD $32, R3 \
	SHUFFLE(V0) \
	STEP(V0, V2, V16, V18, V20, V22) \
	STEP(V0, V3, V24, V26, V28, V30) \
	SHUFFLE(V1) \
	STEP(V1, V3, V17, V19, V21, V23) \
	STEP(V1, V2, V25, V27, V29, V31)

TEXT ·gramNEON(SB), NOSPLIT, $0-40
	MOVD tile+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD ahead+24(FP), R3
	MOVD rows+32(FP), R9
	CLEAR(V16); CLEAR(V17); CLEAR(V18); CLEAR(V19); CLEAR(V20); CLEAR(V21); CLEAR(V22); CLEAR(V23)
	CLEAR(V24); CLEAR(V25); CLEAR(V26); CLEAR(V27); CLEAR(V28); CLEAR(V29); CLEAR(V30); CLEAR(V31)

row:
	VLD1.P 32(R1), [V0.S4, V1.S4]
	VLD1.P 32(R2), [V2.S4, V3.S4]
	MEET(OUTER)
	SUBS   $1, R9
	BNE    row
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], 64(R0)
	VST1.P [V20.S4, V21.S4, V22.S4, V23.S4], 64(R0)
	VST1.P [V24.S4, V25.S4, V26.S4, V27.S4], 64(R0)
	VST1.P [V28.S4, V29.S4, V30.S4, V31.S4], 64(R0)
	RET

TEXT ·mulAddNEON(SB), NOSPLIT, $0-40
	MOVD   dst+0(FP), R2
	MOVD   src+8(FP), R1
	MOVD   ahead+16(FP), R3
	MOVD   tile+24(FP), R0
	MOVD   rows+32(FP), R9
	VLD1.P 64(R0), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1.P 64(R0), [V20.S4, V21.S4, V22.S4, V23.S4]
	VLD1.P 64(R0), [V24.S4, V25.S4, V26.S4, V27.S4]
	VLD1.P 64(R0), [V28.S4, V29.S4, V30.S4, V31.S4]

row:
	VLD1.P 32(R1), [V0.S4, V1.S4]
	VLD1   (R2), [V2.S4, V3.S4]
	MEET(INNER)
	VST1.P [V2.S4, V3.S4], 32(R2)
	SUBS   $1, R9
	BNE    row
	RET

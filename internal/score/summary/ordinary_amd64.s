#include "go_asm.h"
#include "textflag.h"

// sums[c:c+4] += value, where c is AX.
#define ACCUMULATE(value, sums) \
	VADDPD  (sums)(AX*8), value, Y4 \
	VMOVUPD Y4, (sums)(AX*8)

// func addVectors(o *ordinary, in, base, out, aim []float32, c int) int
TEXT ·addVectors(SB), NOSPLIT, $0-120
	MOVQ o+0(FP), AX
	MOVQ ordinary_limit(AX), R8
	MOVQ ordinary_before(AX), R9
	MOVQ ordinary_beforeSquared(AX), R10
	MOVQ ordinary_beforeAbs(AX), R11
	MOVQ ordinary_after(AX), R12
	MOVQ ordinary_afterSquared(AX), R13
	MOVQ in_base+8(FP), SI
	MOVQ base_base+32(FP), BX
	MOVQ out_base+56(FP), DI
	MOVQ aim_base+80(FP), DX
	MOVQ c+104(FP), AX
	MOVQ in_len+16(FP), CX
	SUBQ $const_vectorChannels, CX // the last channel at which a whole vector starts

	VPCMPEQQ Y6, Y6, Y6
	VPSRLQ   $1, Y6, Y6 // every bit but the sign
	VXORPD   Y7, Y7, Y7

next:
	CMPQ AX, CX
	JGT  done

	VMOVUPS   (SI)(AX*4), X0
	VSUBPS    (BX)(AX*4), X0, X0
	VCVTPS2PD X0, Y0             // before = in − base
	VMOVUPS   (DI)(AX*4), X1
	VSUBPS    (DX)(AX*4), X1, X1
	VCVTPS2PD X1, Y1             // after = out − aim
	VANDPD    Y6, Y0, Y2         // |before|

	// Stop unless |before| + 0·after < limit in every channel.
	VMULPD  Y7, Y1, Y3
	VADDPD  Y2, Y3, Y3
	VCMPPD  $5, (R8)(AX*8), Y3, Y3 // not less than
	VTESTPD Y3, Y3
	JNE     done

	ACCUMULATE(Y0, R9)
	ACCUMULATE(Y2, R11)
	ACCUMULATE(Y1, R12)
	VMULPD Y0, Y0, Y0
	VMULPD Y1, Y1, Y1
	ACCUMULATE(Y0, R10)
	ACCUMULATE(Y1, R13)

	ADDQ $const_vectorChannels, AX
	JMP  next

done:
	VZEROUPPER
	MOVQ AX, ret+112(FP)
	RET

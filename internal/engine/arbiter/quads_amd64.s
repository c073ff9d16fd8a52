//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define LAST Y0
#define SIZE Y1
#define CLOSE Y2
#define APART Y3
#define SAMPLE Y4
#define PREDICTION Y5
#define DISTANCE Y6
#define IS_APART Y7
#define LEAD Y8
#define UNIT Y9
#define MOVE Y10
#define OURS Y11
#define THEIRS Y12
#define SPARE Y13

// These are predicates of VCMPPD.
#define UNORDERED $0x03
#define LESS $0x11
#define GREATER $0x1e

// FOLLOW is follow, for a step that is already the share times the difference.
#define FOLLOW(mean, step) \
	VADDPD  step, mean, mean                                     \
	VMULPD  mean, mean, step                                     \
	VCMPPD  LESS, quadConstants_negligibleSquare(BX), step, step \
	VANDNPD mean, step, mean

// func fallBackAVX2(f *fallbacks, c *quadConstants, first *float32, rows int) (done int)
TEXT ·fallBackAVX2(SB), NOSPLIT, $0-40
	MOVQ    f+0(FP), AX
	MOVQ    c+8(FP), BX
	MOVQ    first+16(FP), SI
	MOVQ    rows+24(FP), DX
	XORQ    CX, CX
	VMOVUPD fallbacks_last(AX), LAST
	VMOVUPD fallbacks_size(AX), SIZE
	VMOVUPD fallbacks_close(AX), CLOSE
	VMOVUPD fallbacks_apart(AX), APART

row:
	// Stop unless every sample is finite and every prediction a number.
	VCVTPS2PD tileRow_samples(SI), SAMPLE
	VCVTPS2PD tileRow_values(SI), PREDICTION
	VSUBPD    SAMPLE, SAMPLE, SPARE
	VCMPPD    UNORDERED, PREDICTION, SPARE, SPARE
	VTESTPD   SPARE, SPARE
	JNZ       end

	// lead = distance > ApartSizes size ? Apart : Close
	VSUBPD    LAST, PREDICTION, DISTANCE
	VANDPD    quadConstants_allButSign(BX), DISTANCE, DISTANCE
	VMULPD    quadConstants_apartSizes(BX), SIZE, IS_APART
	VCMPPD    GREATER, IS_APART, DISTANCE, IS_APART
	VBLENDVPD IS_APART, APART, CLOSE, LEAD

	// value = lead > LeastLead ? last : prediction
	VCMPPD     GREATER, quadConstants_leastLead(BX), LEAD, SPARE
	VBLENDVPD  SPARE, LAST, PREDICTION, SPARE
	VCVTPD2PSY SPARE, X14
	VMOVUPS    X14, tileRow_values(SI)

	// unit = 1/(size + distance + Negligible), move = |sample − last|
	VADDPD  DISTANCE, SIZE, UNIT
	VADDPD  quadConstants_negligible(BX), UNIT, UNIT
	VMOVUPD quadConstants_one(BX), SPARE
	VDIVPD  UNIT, SPARE, UNIT
	VSUBPD  LAST, SAMPLE, MOVE
	VANDPD  quadConstants_allButSign(BX), MOVE, MOVE

	// ours = min(((sample − prediction) unit)², tie), theirs = min((move unit)², tie)
	VSUBPD PREDICTION, SAMPLE, OURS
	VMULPD UNIT, OURS, OURS
	VMULPD OURS, OURS, OURS
	VMINPD quadConstants_tie(BX), OURS, OURS
	VMULPD UNIT, MOVE, THEIRS
	VMULPD THEIRS, THEIRS, THEIRS
	VMINPD quadConstants_tie(BX), THEIRS, THEIRS

	// lead follows ours − theirs at its own rate.
	VSUBPD    THEIRS, OURS, OURS
	VSUBPD    LEAD, OURS, OURS
	VMOVUPD   quadConstants_closeRate(BX), SPARE
	VBLENDVPD IS_APART, quadConstants_apartRate(BX), SPARE, SPARE
	VMULPD    OURS, SPARE, SPARE
	FOLLOW(LEAD, SPARE)
	VBLENDVPD IS_APART, LEAD, APART, APART
	VBLENDVPD IS_APART, CLOSE, LEAD, CLOSE

	// size follows move.
	VSUBPD  SIZE, MOVE, SPARE
	VMULPD  quadConstants_sizeRate(BX), SPARE, SPARE
	FOLLOW(SIZE, SPARE)
	VMOVAPD SAMPLE, LAST

	ADDQ $tileRow__size, SI
	INCQ CX
	CMPQ CX, DX
	JB   row

end:
	VMOVUPD LAST, fallbacks_last(AX)
	VMOVUPD SIZE, fallbacks_size(AX)
	VMOVUPD CLOSE, fallbacks_close(AX)
	VMOVUPD APART, fallbacks_apart(AX)
	MOVQ    CX, done+32(FP)
	VZEROUPPER
	RET

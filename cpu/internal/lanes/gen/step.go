package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rffbank/rffbank/cpu/internal/lanes/layout"
	"github.com/rffbank/rffbank/internal/backend"
)

// rows steps from Call.Row until Call.Rows, or until a lane needs a reset.
func (k *kernel) rows() {
	Label("row")
	k.step()
	INCQ(k.field("Row"))
	health := k.load(k.local(layout.Health))
	k.testAny(k.compare(health, unordered, health))
	k.unless(JNZ, func() {
		CMPQ(k.get("Row"), k.field("Rows"))
		JB(LabelRef("row"))
	})
	k.settle()
}

func (k *kernel) step() {
	Comment("Read this row's samples.")
	in := k.get("Sources")
	INCQ(in)
	IMULQ(k.field("Row"), in)
	in = k.bytes(in)
	ADDQ(k.field("In"), in)
	k.readTarget(in)
	k.feedInputs(in)

	Comment("Predict from the newest lags, and with a horizon again from those that the target belongs to.")
	k.predict(k.past(k.group, "Line"))
	out := k.fma(k.local(layout.Prediction), k.state(layout.Channels+layout.Scale), k.state(layout.Channels+layout.Centre))
	k.store(k.thisRow("Out"), k.clamp(out, k.local(layout.MinusLargest), k.local(layout.Largest)))
	older := k.get("Depth")
	SUBQ(k.field("Lags"), older)
	k.unless(JZ, func() {
		x := k.bytes(older)
		ADDQ(k.past(k.group, "Line"), x)
		k.predict(x)
	})

	k.when("Frozen", 0, func() {
		CMPQ(k.field("Rule"), U8(backend.Squared))
		k.unless(JA, k.conjugateGradient)
		CMPQ(k.field("Rule"), U8(backend.Squared))
		k.unless(JBE, k.gradient)
	})
	k.when("Sources", 0, k.feedTarget)
}

func (k *kernel) thisRow(array string) Mem { return Mem{Base: k.past(k.field(array), "Row")} }

// readTarget sets Target to d, or to NaN where the sample is missing.
func (k *kernel) readTarget(in reg.Register) {
	sample := k.load(k.slot(in, 0))
	d := k.calibrate(sample, k.address(k.state(layout.Channels)))
	k.store(k.local(layout.Target), k.add(d, k.sub(sample, sample)))
}

// present is the lanes that have a target.
func (k *kernel) present() mask {
	d := k.load(k.local(layout.Target))
	return k.compare(d, equal, d)
}

// error is d − y, and 0 where the target is missing.
func (k *kernel) error() vec {
	return k.keep(k.present(), k.sub(k.local(layout.Target), k.local(layout.Prediction)))
}

// predict sets Z, Prediction and Health.
func (k *kernel) predict(x reg.Register) {
	k.features(x)
	y := k.dot(k.past(k.group, "W"), k.address(k.local(layout.Z)))
	k.store(k.local(layout.Health), k.sub(y, y))
	y = k.keep(k.finite(y), y)
	k.when("Change", 1, func() { VADDPS(k.slot(x, 0), y, y) })
	k.store(k.local(layout.Prediction), k.clamp(y, k.local(layout.MinusLimit), k.local(layout.Limit)))
}

package main

// The control flow of the NEON machine. Jumps are left to Go's assembler, which knows where the labels are.

// These set the flags, and fmovGeneral brings a vector's first lane to where they can test it.
const cmpNumber, cmpGeneral, fmovGeneral = 0xf100001f, 0xeb00001f, 0x1e260000

func (n *neon) comment(text string) { n.spell("// " + text) }

func (n *neon) jumpIf(c condition, label string) {
	// Each test finds equality: for a field if it has the value, and for a mask if it is empty.
	var tested variable
	onEqual := c.negated
	if c.field != "" {
		tested, onEqual = n.readField(c.field), !c.negated
	} else {
		tested = n.newGeneral(fmovGeneral, variable(n.newVec(umaxv, vec(c.lanes))))
	}
	n.emit(cmpNumber|twelveBits(c.value), none, tested)
	if onEqual {
		n.spell("BEQ " + label)
	} else {
		n.spell("BNE " + label)
	}
}

func (n *neon) branch(c condition, then, otherwise func()) {
	skip := n.newLabel("skip")
	c.negated = !c.negated
	n.jumpIf(c, skip)
	then()
	if otherwise == nil {
		n.place(skip)
		return
	}
	end := n.newLabel("end")
	n.spell("B " + end)
	n.place(skip)
	otherwise()
	n.place(end)
}

func (n *neon) between(first, end index, step int, body func(index)) {
	i, done := n.number(0), n.newLabel("done")
	if first != 0 {
		n.addNumber(i, variable(first), 0)
	}
	n.spell("CBZ R%d, "+done, variable(end))
	n.repeatFrom(n.newLabel("each"), "BLO", func() {
		body(index(i))
		n.addNumber(i, i, floatBytes*step)
		n.emit(cmpGeneral, none, i, variable(end))
	})
	n.place(done)
}

func (n *neon) loop(body func(func(condition))) {
	done := n.newLabel("done")
	n.repeatFrom(n.newLabel("loop"), "B", func() {
		body(func(c condition) { n.jumpIf(c, done) })
	})
	n.place(done)
}

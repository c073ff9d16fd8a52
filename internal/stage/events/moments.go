package events

import "gonum.org/v1/gonum/floats"

// moments are weighted sums over some rows of deviations, whose first columns are the sensors.
type moments struct {
	weight   float64
	products []float64 // sensors × columns
	squares  []float64 // by column
}

func newMoments(sensors, columns int) moments {
	return moments{products: make([]float64, sensors*columns), squares: make([]float64, columns)}
}

func (m *moments) add(row []float64, weight float64) {
	m.weight += weight
	for sensor := range len(m.products) / len(row) {
		floats.AddScaled(m.products[sensor*len(row):][:len(row)], weight*row[sensor], row)
	}
	for column, x := range row {
		m.squares[column] += weight * x * x
	}
}

// restraint returns the weight at which a row of the sensors counts for no more than one of 3 deviations would.
func (m *moments) restraint(sensors []float64) float64 {
	const greatestSquare = 3 * 3
	weight := 1.0
	for sensor, x := range sensors {
		if usual := m.square(sensor); x*x*weight > greatestSquare*usual && usual > 0 {
			weight = greatestSquare * usual / (x * x)
		}
	}
	return weight
}

// forget scales the sums by the share that is kept.
func (m *moments) forget(kept float64) {
	m.weight *= kept
	floats.Scale(kept, m.products)
	floats.Scale(kept, m.squares)
}

// product returns the mean product of a sensor and a column.
func (m *moments) product(sensor, column int) float64 {
	return m.products[sensor*len(m.squares)+column] / m.weight
}

// square returns a column's mean square.
func (m *moments) square(column int) float64 { return m.squares[column] / m.weight }

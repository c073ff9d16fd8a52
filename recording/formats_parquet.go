//go:build !noparquet

package recording

import (
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/format/parquet"
)

var parquetFormats = []format.Format{parquet.Format}

//go:build noparquet

package recording

import "github.com/rffbank/rffbank/recording/internal/format"

// The noparquet tag leaves out Parquet, whose library is a third of the command's size.
var parquetFormats []format.Format

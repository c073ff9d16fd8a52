"""Writes the Parquet files of the tests, with pandas and pyarrow."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

times = pd.date_range("2024-03-01 10:00", periods=5, freq="250ms", tz="Europe/Berlin", name="when")
wide = {"a": [0.1, None, 2.5, -3, 4], "b": np.float32([0.1, 1, 2, 3, 5]), "n": 2**62 + np.int64([5, 1, 3, 2, 9])}
pd.DataFrame(wide, index=times).to_parquet("wide.parquet", row_group_size=2)

long = {"host": ["web", "db"] * 3, "ts": times[:3].tz_localize(None).repeat(2), "value": [1, 10, 2, None, 3, 30]}
pd.DataFrame(long).to_parquet("long.parquet", row_group_size=4, compression="zstd")

types = {
    "t": times[:2].tz_localize(None),
    "decimal": [Decimal("-1.25"), None],
    "half": np.float16([1.5, -2]),
    "unsigned": np.uint32([2**32 - 1, 1]),
    "small": np.int8([-7, 7]),
    "flag": [True, False],
    "list": [[1], [2]],
}
pq.write_table(pa.table(types), "types.parquet", use_deprecated_int96_timestamps=True, store_schema=False)

elapsed = pd.to_timedelta([0, 4, 8], "ms").as_unit("us")
pd.DataFrame({"a": pd.array([1, None, 3], "Int16"), "note": "words"}, elapsed).to_parquet("durations.parquet")

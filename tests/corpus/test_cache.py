import pyarrow as pa
import pytest

from docseam.corpus.cache import Cache


@pytest.mark.parametrize("lost", [slice(None), slice(400, 900), slice(-30, None)])
def test_an_entry_that_a_power_cut_left_with_holes_counts_as_missing(tmp_path, lost):
    cache, table = Cache(tmp_path), pa.table({"text": [str(number**3) for number in range(2000)]})
    cache.put(("key",), table)
    assert cache.get(("key",)) == table
    [entry] = tmp_path.glob("*/*.arrow")
    content = bytearray(entry.read_bytes())
    content[lost] = bytes(len(content[lost]))
    entry.write_bytes(content)
    assert cache.get(("key",)) is None

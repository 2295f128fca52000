"""`--feed`: logical decoding tells which keys changed. Rows still come from the snapshot, by the reader."""

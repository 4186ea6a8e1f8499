<?php
function record($key) {
    return ['first' => 0, $key => 1];
}
for ($n = 0; $n < 12; $n++) {
    echo json_encode(record($n % 3)), json_encode(record("k$n")), "\n";
}

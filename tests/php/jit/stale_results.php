<?php
// A null that `??` leaves in a temporary is released when the next instruction throws. A trace has to have stored it,
// or what an earlier frame left there is released instead.
class Kept { public function __destruct() { echo "gone\n"; } }
function dirty($first, $second, $third) { return func_num_args(); }
function missing($items, $key) { return $items[$key] ?? nowhere($key); }
function unknown($items, $key) { return $items[$key] ?? new Nowhere; }
function run($function, $kept) {
    try {
        dirty($kept, $kept, $kept);
        $function([], 1);
    } catch (Error) {
        echo '.';
    }
}
for ($n = 0, $kept = new Kept; $n < 12; $n++) run($n & 1 ? 'missing' : 'unknown', $kept);
echo "end\n";

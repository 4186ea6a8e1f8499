<?php
// A frame is saved with whatever it is in the middle of: loops, calls being prepared, extra arguments.
function describe(...$parts) { return json_encode($parts); }
class Greeter {
    public function __call($name, $arguments) { return "$name:" . implode(',', $arguments); }
}
function busy($first) {
    foreach (['a' => 1, 'b' => 2] as $key => $value) {
        echo describe($key . $first, yield $key => $value, describe(yield)), "\n";
    }
    echo (new Greeter)->hello('x', yield 10 => 'ten'), ' ', (fn ($x) => $x . $first)(yield), "\n";
    return func_get_args();
}
$generator = busy('!', 'extra');
for ($sent = 0; $generator->valid(); $sent++) {
    echo json_encode([$generator->key(), $generator->current()]), "\n";
    $generator->send("s$sent");
}
echo json_encode($generator->getReturn()), "\n";

function &doubling(array &$values) { foreach ($values as &$value) { yield $value; } }
$values = [1, 2, 3];
foreach (doubling($values) as &$value) { $value *= 2; }
unset($value);
echo json_encode($values), "\n";

function tidy($name) {
    try { yield 1; yield 2; } catch (Exception $e) { yield $e->getMessage(); } finally { echo "closed $name\n"; }
}
foreach (tidy('loop') as $ignored) { break; }
$unstarted = tidy('unstarted');
unset($unstarted);
echo tidy('thrown')->throw(new Exception('caught')), "\n";
try {
    foreach ($generator as $ignored);
} catch (Exception $e) {
    echo $e->getMessage(), "\n";
}

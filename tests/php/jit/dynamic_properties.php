<?php
// Dynamic properties are found where they have been before, in tables that may be missing, shared or reordered.
#[AllowDynamicProperties] class Open { public $declared = 1; }
function make($n) {
    if ($n === 22) return new stdClass;
    if ($n === 24) return (object) ['list' => [], 'b' => 1.5, 'a' => '7'];
    $object = $n === 26 ? new Open : new stdClass;
    [$object->a, $object->b, $object->list] = [$n, $n % 3, [$n]];
    if ($n === 27) $GLOBALS['alias'] = &$object->a;
    return $object;
}
$cases = [
    fn ($object) => $object->a + $object->b,
    fn ($object) => (int) isset($object->a) . (int) empty($object->b) . (int) isset($object->never) . ($object->a ?? '-') . ($object->never ?? '-'),
    function ($object, $n) { $before = $n > 18 ? (array) $object : []; $object->a += 2; $object->b = $n; return json_encode([$before, $object]); },
    function ($object, $n) { $before = $n > 18 ? (array) $object : []; $object->list[] = $n; return json_encode([$before, $object->list]); },
    function ($object, $n) { $first = $object->a ?? 0; for ($k = 0; $k < 9; $k++) $object->{"p$k"} = $k; unset($object->a); return $first . ($object->a ?? 'gone') . $object->b; },
];
set_error_handler(function ($level, $message) { echo "[$message] "; });
foreach ($cases as $case) {
    for ($n = 0; $n < 29; $n++) echo $case(make($n), $n), ' ';
    echo "\n";
}

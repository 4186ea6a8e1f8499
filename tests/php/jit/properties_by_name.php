<?php
// Assigning by a computed name may change any property that a trace has read.
class Pair { public int $x = 1; public $y = 'y'; }
function assign($object, $name, $value) { $x = $object->x; $result = $object->$name = $value; return "$x $object->x $result "; }
for ($round = 0, $pair = new Pair; $round < 12; $round++) {
    if ($round === 9) $alias = &$pair->x;
    echo assign($pair, ['x', 'y'][$round % 2], $round === 6 ? '60' : ($round % 2 ? "y$round" : $round));
}
echo $alias, "\n";

<?php
// Each kind of value against null, the booleans and the empty array, in code that has seen only that kind.
enum Suit { case Hearts; }
$values = [null, true, false, 0, -1, 0.0, -0.0, 0.5, NAN, '', '0', '0.0', 'a', [], [0], ['a' => 1], new stdClass, Suit::Hearts, STDIN];
foreach ($values as $value) {
    foreach (['null', 'true', 'false', '[]', '$flag'] as $other) {
        $compare = eval("return fn (\$value, \$flag) => (int) (\$value == $other) . (int) ($other != \$value) . (int) (\$value < $other)
            . (int) (\$value <= $other) . (int) ($other < \$value) . (\$value >= $other ? 'y' : 'n');");
        for ($answers = [], $n = 0; $n < 6; $n++) $answers[$compare($value, $n % 2 == 0)] = true;
        echo implode('/', array_keys($answers)), ' ';
    }
    echo get_debug_type($value), "\n";
}

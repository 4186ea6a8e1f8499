<?php
// The body sees the coerced argument, and the caller's variable keeps its own type, inlined or not.
function asFloat(float $x) { return $x; }
function asInt(int $x) { return $x; }
function asString(string $x) { return $x; }
function asBool(bool $x) { return $x; }
function asUnion(float|bool|null $x = 1) { return $x; }
function asResult($x): float { return $x; }
function inPlace(float &$x) { return $x; }
set_error_handler(function ($level, $message) { echo "[$message]"; });
foreach (['asFloat', 'asInt', 'asString', 'asBool', 'asUnion', 'asResult', 'inPlace'] as $name) {
    foreach ([3, 2.0, '5'] as $usual) {
        $run = eval("return function (\$values) {
            foreach (\$values as \$index => \$value) {
                try { \$result = $name(\$value); } catch (TypeError) { \$result = 'refused'; }
                if (\$index > 4) echo ' ', var_export(\$value, true), '>', var_export(\$result, true);
            }
        }; // after " . get_debug_type($usual));
        echo $name;
        $run([...array_fill(0, 6, $usual), 7, 1.5, '8', 'x', true, null]);
        echo "\n";
    }
}

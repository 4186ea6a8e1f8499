<?php

// Functions, constants and classes that are named by strings, some of which only come to exist later.

class Base {}
class Derived extends Base {}

function twice($value) { return 2 * $value; }
function bump(&$value) { $value++; }

function attempt(Closure $call)
{
    try {
        return $call();
    } catch (Error $error) {
        return $error->getMessage();
    }
}

for ($i = 0; $i < 8; $i++) {
    if ($i === 4) {
        function late($value) { return "late $value"; }
        define('LATE', 1);
    }
    [$name, $late, $counter, $bump, $compact] = [['twice', 'TWICE', '\\abs', 'str' . 'val'][$i % 4], 'la' . chr(116) . 'e', $i, 'bump', 'compact'];
    $bump($counter);
    $subject = [new Base(), new Derived(), fn () => 1][$i % 3];
    echo json_encode([
        $name(-$i), $counter, function_exists($late), is_callable($late), defined('LATE'), defined('\\LATE'), defined('late'),
        class_exists(['Base', 'Countable', 'Absent', 'derived'][$i % 4]),
        attempt(fn () => $late($i)), attempt(fn () => $compact('i')), get_class($subject), attempt(fn () => get_class($i < 6 ? $subject : $i)),
    ]), "\n";
}

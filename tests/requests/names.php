<?php
// Each request gives the same names other meanings, and hot code from earlier requests runs on.

namespace App;

$counter = getenv('REQUEST_COUNTER');
$request = (int) file_get_contents($counter);
file_put_contents($counter, $request + 1);
$phase = intdiv($request, 3) % 4;

spl_autoload_register(function (string $name) use ($phase) {
    echo "load $name\n";
    if ($name === 'App\Shape' && $phase % 2 === 0) {
        class Shape { const SIDES = 3; public static int $made = 0; public $tags = [SCALE]; static function kind() { return 'even'; } }
    } elseif ($name === 'App\Shape') {
        class Shape { const SIDES = 4.5; public static int $made = 100; public $pad; public $tags = ['odd']; static function kind() { return 'odd'; } }
    } elseif ($name === 'App\Square') {
        final class Square extends Shape { function twin(): Square { return $this; } }
    } elseif ($name === 'App\Other' && $phase === 2) {
        class_alias(Square::class, 'App\Other');
    } elseif ($name === 'App\Other') {
        class Other { static function kind() { return 'other'; } }
    }
});

define('App\SCALE', $phase === 1 ? "s$request" : $request);
if ($phase === 3) {
    define('App\PHP_INT_SIZE', -1);
    function strrev(string $text) { return "mine $text"; }
}
if ($phase < 2) {
    function helper() { return 'early'; }
} elseif ($request % 3 !== 2) {
    function helper() { return 'late'; }
}

enum Level: string { case Low = 'l'; case High = 'h'; const BOTH = [self::Low, self::High]; }

function count_calls(): int { static $calls = 0; return ++$calls; }
function scaled($by = SCALE, Level $level = Level::High) { return "$by{$level->value}"; }

function work(): string {
    $square = new Square;
    Shape::$made++;
    try {
        $help = helper();
    } catch (\Error $error) {
        $help = $error->getMessage();
    }
    return implode(' ', [
        Shape::SIDES, Square::kind(), Other::kind(), Square::$made, $square->tags[0], count_calls(), scaled(), $help,
        strrev('ab'), PHP_INT_SIZE, (int) ($square instanceof Shape), (int) ($square instanceof Other),
        Level::BOTH[1]->name, Level::from('l')->name, spl_object_id($square),
    ]);
}

for ($i = 0; $i < 5; $i++) {
    $line = work();
}
echo "$request: $line\n";

var_dump(isset($left_behind), ini_get('precision'), error_get_last(), ob_get_level(), class_exists('Late', false));
echo 1 / 3, ' ', fopen('php://memory', 'r'), ' ', preg_replace('/(?<n>a)/', '<$1>', 'cab'), "\n";
$left_behind = str_repeat('x', 100000);
$cycle = new \ArrayObject([fopen('php://temp', 'w')]);
$cycle[] = $cycle;
ini_set('precision', '3');
eval('class Late {}');
ob_start();
if ($request % 2) {
    $fiber = new \Fiber(fn () => \Fiber::suspend());
    $fiber->start();
    foreach (new \ArrayIterator([1]) as $_) {
        eval('class Late {}');
    }
}

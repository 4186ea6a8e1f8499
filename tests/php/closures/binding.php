<?php
set_error_handler(function ($level, $message) { echo $message, "\n"; });
class Account {
    private $balance = 10;
    public function reader() { return fn () => $this->balance; }
}
$peek = function ($extra = 0) { return $this->balance + $extra; };
echo $peek->call(new Account, extra: 5), ' ', Closure::bind($peek, new Account, Account::class)(), "\n";
var_dump((new Account)->reader()->bindTo(null), (static fn () => 1)->bindTo(new Account), $peek->bindTo(null, 'stdClass'));

$total = 0;
$counter = function () use (&$total) { static $calls = 0; $total++; return ++$calls; };
$counter();
$copy = clone $counter;
echo $copy(), $copy(), $counter(), $counter->bindTo(null)(), ' ', $total, "\n";

$same = function &(&$value) { return $value; };
$original = 1;
$alias = &$same->__invoke($original);
$alias = 2;
echo $original, "\n";

$factorial = fn ($n) => $n < 2 ? 1 : $n * Closure::getCurrent()($n - 1);
echo $factorial(10), "\n";

<?php
require __DIR__ . '/../strings/report.inc';

use Random\{Engine, IntervalBoundary, Randomizer};

mt_srand(42);
each_call('mt_rand rand', [], [1, 6], [0, 255], [0, 3 << 30], [-5, 1 << 40], [PHP_INT_MIN, PHP_INT_MAX], [6, 1], [1]);
each_call('array_rand', [range(0, 9)], [range(0, 9), 3], [range(0, 9), 8], [[]]);
each_call('str_shuffle', 'abcdefgh');
$list = range(1, 8);
shuffle($list);
echo shown($list), "\n";

$counter = new class implements Engine {
    private int $calls = 0;

    public function generate(): string
    {
        return substr(md5((string) $this->calls++, true), 0, 3);
    }
};
foreach ([new Engine\Mt19937(1), new Engine\PcgOneseq128XslRr64(1), new Engine\Xoshiro256StarStar(1), $counter] as $engine) {
    if (method_exists($engine, 'jump')) {
        $engine instanceof Engine\Xoshiro256StarStar ? $engine->jump() : $engine->jump(1000);
        echo bin2hex(unserialize(serialize($engine))->generate()), "\n";
    }
    $random = new Randomizer($engine);
    echo shown([$random->nextInt(), $random->getInt(1, 1000), $random->nextFloat(), bin2hex($random->getBytes(9))]), "\n";
    echo shown([$random->getBytesFromString('abcde', 12), $random->shuffleBytes('abcdef'), $random->pickArrayKeys($list, 2)]), "\n";
    foreach (IntervalBoundary::cases() as $boundary) {
        echo shown([$random->getFloat(-1, 10, $boundary), $random->getFloat(-7.5, 2, $boundary)]), "\n";
    }
}

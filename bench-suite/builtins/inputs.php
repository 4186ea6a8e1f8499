<?php

// The arguments of the calls in calls.tsv, by name. They are made at run time, so that no engine can fold a call away.

class Subject
{
    public function describeItself(): void
    {
    }
}

function inputs(int $size): array
{
    $numbers = array_map(fn (int $index) => $index * 7919 % (2 * $size), range(1, $size));
    $words = array_map(fn (int $number) => ($number % 2 ? 'Word' : 'other') . $number, $numbers);
    $text = implode(' ', $words);
    return [
        'size' => $size,
        'numbers' => $numbers,
        'words' => $words,
        'someWords' => array_slice($words, intdiv($size, 2)),
        'table' => array_combine($words, $numbers),
        'text' => $text,
        'last' => $words[$size - 1],
        'letter' => $text[0],
        'padded' => str_repeat(' ', $size) . $text . str_repeat("\n", $size),
        'assignment' => "$text key=42",
        'digits' => str_repeat('7', $size) . '.5',
        'version' => $size < 10 ? '8.2.1' : '8.1.0-beta2.15.20240101+build.7',
        'replacements' => ['Word' => 'term', 'other' => 'else', ' ' => '_'],
        'isOdd' => fn (int $number) => $number % 2 === 1,
        'firstGroup' => fn (array $groups) => $groups[0],
        'loader' => function (string $class) {
        },
        'object' => new Subject(),
        'class' => $size < 10 ? 'Subject' : 'RecursiveIteratorIterator',
        'method' => $size < 10 ? 'absent' : 'describeItself',
        'function' => $size < 10 ? 'trim' : 'a_function_that_no_extension_has',
        'callable' => $size < 10 ? 'trim' : [new Subject(), 'describeItself'],
        'constant' => $size < 10 ? 'PHP_EOL' : 'A_CONSTANT_THAT_NO_EXTENSION_HAS',
        'file' => $size < 10 ? 'inputs.php' : __FILE__,
    ];
}

/** Prints a call's least time over a few rounds of about 4 ms, in nanoseconds, and a digest of its first results. */
function measure(string $name, Closure $repeat): void
{
    foreach (['short' => 4, 'long' => 500] as $length => $size) {
        $inputs = inputs($size);
        $digest = md5(serialize($repeat(1, ...$inputs)));
        $best = INF;
        for ($count = 1, $rounds = 0; $rounds < 3;) {
            $start = hrtime(true);
            $repeat($count, ...$inputs);
            $time = hrtime(true) - $start;
            if ($time < 3e6) {
                $count *= 2;
            } else {
                [$best, $rounds] = [min($best, $time / $count / CALLS_PER_ITERATION), $rounds + 1];
            }
        }
        echo "$name, $length\t$best\t$digest\n";
    }
}

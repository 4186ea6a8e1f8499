<?php
// Short and long strings take different paths, so each function is tried at every length around the boundaries.

function digest(string $name, iterable $results): void
{
    $all = [...$results];
    echo $name, ': ', count($all), ' ', md5(serialize($all)), "\n";
}

function haystacks(string $needle): Generator
{
    foreach ([0, 1, 6, 7, 8, 9, 15, 16, 17, 31, 46, 47, 48, 49, 50, 130] as $length) {
        $filler = substr(str_repeat("ax\xE1c", 40), 0, $length);
        yield $filler;
        for ($place = 0; $place <= $length; $place += $place < 18 || $place > $length - 10 ? 1 : 5) {
            yield substr_replace($filler, $needle, $place, 0);
            yield substr_replace($filler, $needle, $place, 0) . $needle;
        }
    }
}

foreach (['b', "\0", 'ab', 'abc', 'aaaaaaaaaaaaaaaaac'] as $needle) {
    $results = [];
    foreach (haystacks($needle) as $text) {
        $results[] = [
            strpos($text, $needle), substr_count($text, $needle), explode($needle, $text), explode($needle, $text, 2),
            str_replace($needle, 'Z', $text, $count), $count, strtr($text, $needle, 'Q'), str_starts_with($text, $needle),
            str_ends_with($text, $needle), strtoupper($text), strtolower(strtoupper($needle) . $text), strcspn($text, 'b'),
        ];
    }
    digest('searching for ' . bin2hex($needle), $results);
}

$results = [];
foreach ([0, 1, 8, 9, 10, 17, 30] as $left) {
    foreach ([0, 1, 8, 9, 10, 17] as $right) {
        foreach (['', 'a b', '!'] as $middle) {
            $text = str_repeat(' ', $left) . "\t$middle\0" . str_repeat("\n", $right);
            $results[] = [trim($text), ltrim($text), rtrim($text), trim($text, ' '), trim($text, " \n"), trim($text, "\0..!")];
        }
    }
}
digest('trim', $results);

$few = ['a' => '1', 'abc' => '3', 'ab' => 2, 'ca' => 'a'];
$many = $few + array_flip(range('m', 'z')) + [str_repeat('q', 64) => 'long', str_repeat('q', 63) => 'less', 7 => 'seven'];
foreach ([$few, $few + [7 => 'seven'], $many] as $pairs) {
    echo strtr('abcabcaab7 ca' . str_repeat('q', 127) . 'ab', $pairs), "\n";
}

echo json_encode(array_map('is_numeric', ['1', '1.', '1.5', '.', '.5', '1.2.3', '1e3', '1e', '1 ', '1x', '', str_repeat('9', 300) . '.1'])), "\n";
foreach ([0, 0.004, 0.005, 0.05, 1.005, -0.4, -1234.5678, 999999.9999, 99999999999999.9, 1e15, 1e-7, PHP_INT_MIN] as $number) {
    echo implode(' ', array_map(fn ($places) => number_format($number, $places), [-2, 0, 1, 2, 8, 20])), "\n";
}
foreach (range(0, 7) as $mode) {
    echo mb_convert_case("o'nEIL a.b 2nd-x", $mode), ' ', mb_convert_case("éA o'nEIL ß", $mode), "\n";
}
echo htmlspecialchars("<a href='é'>&amp;\"", ENT_NOQUOTES), htmlspecialchars("'&amp;&\"", ENT_QUOTES | ENT_HTML5, null, false), "\n";
echo json_encode([unpack('n*', 'abcde'), unpack('N2/Ca', 'abcdefghi'), unpack('l', "\xFE\xFF\xFF\xFF"), unpack('C2/n', 'abcd')]), "\n";
echo spl_object_hash(new stdClass()) === sprintf('%016x%016x', spl_object_id(new stdClass()), 0) ? "hash\n" : "wrong\n";
echo json_encode(array_map('is_callable', ['trim', '\TRIM', '\\\\trim', '', 'a:b', 1, null, [], new stdClass(), fn () => 1])), "\n";

$list = [1, 2, 0, 3];
$link = &$list[1];
foreach ([array_filter($list), array_filter([1, 2]), array_filter([1, 0]), array_filter([0, 1]), array_filter([0])] as $kept) {
    $link++;
    $kept[] = 'next';
    echo json_encode([$kept, key($kept)]), "\n";
}

<?php

// Hash maps with string keys: word and word-pair frequencies.

function makeText($words)
{
    $syllables = ['ka', 'lo', 'Mi', 'ren', 'tu', 'sha', 'vo', 'nel', 'di', 'Or', 'pe', 'zu'];
    $seed = 11;
    $text = '';
    for ($i = 1; $i <= $words; $i++) {
        do {
            $seed = $seed * 48271 % 2147483647;
            $text .= $syllables[$seed % 12];
        } while (($seed >> 8) % 5 < 2);
        $text .= $i % 12 ? ' ' : ".\n";
    }
    return $text;
}

function countWords($text)
{
    $words = $pairs = [];
    foreach (explode("\n", trim($text)) as $line) {
        $previous = null;
        foreach (explode(' ', $line) as $word) {
            $word = strtolower(rtrim($word, '.'));
            if (isset($words[$word])) {
                $words[$word]++;
            } else {
                $words[$word] = 1;
            }
            if ($previous !== null) {
                $pairs["$previous $word"] = ($pairs["$previous $word"] ?? 0) + 1;
            }
            $previous = $word;
        }
    }
    arsort($words);
    return [$words, $pairs];
}

$scale = (float) ($argv[1] ?? 1);
$text = makeText(18000);
$distinct = 0;
for ($round = 0; $round < 80 * $scale; $round++) {
    [$words, $pairs] = countWords($text);
    $distinct += count($words) + count($pairs);
}
echo "$distinct entries, commonest word ", array_key_first($words), "\n";

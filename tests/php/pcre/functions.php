<?php
require __DIR__ . '/../strings/report.inc';

function matches(string $pattern, string $subject, int $flags, int $offset): array
{
    return [preg_match($pattern, $subject, $matches, $flags, $offset), $matches, preg_last_error()];
}

function all_matches(string $pattern, string $subject, int $flags, int $offset): array
{
    return [preg_match_all($pattern, $subject, $matches, $flags | pick(0, PREG_SET_ORDER), $offset), $matches, preg_last_error()];
}

$pattern = fn() => '/' . text(3, 'a', '(b)?', '(?<n>a*)', '\b', '.', '(x)|', '(*MARK:m)') . '/' . pick('', 'u', 'i');
$subject = fn() => text(5, 'a', 'b', 'A', ' ', 'é') . pick('', '', '', '', "\xff");
sample('matches all_matches', fn() => [$pattern(), $subject(), pick(0, PREG_OFFSET_CAPTURE) | pick(0, PREG_UNMATCHED_AS_NULL), pick(0, 0, 1, -2)]);
sample('preg_split', fn() => [$pattern(), $subject(), pick(-1, -1, 1, 2, 3), mt_rand(0, 7)]);
sample('preg_replace preg_filter', fn() => [
    pick($pattern(), [$pattern(), $pattern()]), text(3, '$0', '\1', '${1}', '$', '\\', '1', '-'), pick($subject(), [$subject(), 1]), pick(-1, 0, 1),
]);
sample('preg_replace_callback', fn() => [$pattern(), 'shown', $subject()]);
sample('preg_grep', fn() => [$pattern(), [$subject(), $subject()], mt_rand(0, 1)]);
each_call('preg_match', ['', ''], ['abc', ''], ['/a', ''], ['(a(b)', ''], ['/a/k', ''], ['{a{1}}', 'a']);
each_call('preg_quote', ["a.b#c\0/\n-", '/']);

$nested = function (array $match) use (&$nested) {
    return '<' . preg_replace_callback('/\((.*)\)/', $nested, $match[1]) . '>';
};
echo preg_replace_callback('/\((.*)\)/', $nested, 'a(b(c)d)e'), "\n";
ini_set('pcre.backtrack_limit', '2');
echo shown(preg_match('/(?:\D+|<\d+>)*[!?]/', 'foobar foobar foobar')), ' ', preg_last_error_msg(), "\n";

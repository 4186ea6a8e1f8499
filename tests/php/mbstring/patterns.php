<?php
require __DIR__ . '/../strings/report.inc';

function groups(string $pattern, string $subject): array
{
    return [mb_ereg($pattern, $subject, $groups), $groups];
}

$pattern = fn() => pick('a', 'é', '\s+', '(b)?') . text(2, 'b*', '(a)', '(?<n>\w)', '$', '.');
$subject = fn() => text(6, 'a', 'b', 'é', ' ', "\n");
sample('groups mb_ereg_match', fn() => [$pattern(), $subject()]);
sample('mb_split', fn() => [$pattern(), $subject(), pick(-1, -1, 0, 2)]);
sample('mb_ereg_replace', fn() => [pick('a', '\s+') . text(2, 'b*', '(a)', '(?<n>\w)'), text(2, '\0', '\1', '\k<n>', '-'), $subject()]);
mb_ereg_search_init('één twee', '\w+');
echo shown([mb_ereg_search_pos(), mb_ereg_search_regs(), mb_ereg_search(), mb_ereg_search_getpos()]), "\n";

<?php
require __DIR__ . '/attempt.inc';

$page = html('<!doctype html><div id=a class="x y" lang=en-GB><p id=b title="One two"></p> <p id=c class=x>t</p><span id=d><!-- --></span><p id=e><a id=f href=u.PDF></a></p></div>
    <form id=g><input id=h type=CheckBox checked required><input id=i disabled placeholder=p><select id=j><option id=k selected></select></form><svg id=l><clipPath id=m /></svg>');
$selectors = ['P', '#b, #a', '.x.y', 'div > .x', 'div a', 'p + p', '#b ~ *', 'body>*>p', '[TITLE]', '[title~=two]', '[lang|=en]', '[href^=u]', '[href$=".pdf"]', '[href$=".pdf" i]',
    "[title*='e t']", '[title^=""]', '[type=checkbox]', '[type=checkbox s]', 'div :first-child', 'div :last-child', 'div :only-child', 'div :empty', 'p:nth-child(2n)', 'div>:nth-child( odd )', 'div>:nth-child(-n + 2)',
    'div>:nth-last-child(1)', 'div>:nth-child(2 of p)', 'p:nth-of-type(3)', 'p:nth-last-of-type(n+2)', 'div>:first-of-type', 'div>:only-of-type', 'p:not(.x, #e)', ':is(span, a)', ':where(div) > span', 'p:has(a)', 'div:has(> a)',
    'p:has(+ span)', 'p:has(~ p > a)', ':root', ':checked', ':disabled', 'input:enabled', ':required', 'input:optional', ':any-link', ':link', ':placeholder-shown', 'input:read-write', ':hover', 'clipPath', 'clippath', '*|span', '#\\62', '.X', 'p/**/.x',
    '', 'p >', 'p,', '#1', '[a=]', ':nonsense', 'p::before', 'a $', 'x|p', ':nth-child(x)', ':blank'];
foreach ($selectors as $selector) {
    try {
        echo "$selector => ", implode(' ', array_map(fn($found) => $found->id ?: $found->localName, [...$page->querySelectorAll($selector)])), "\n";
    } catch (DOMException $error) {
        echo "refused with {$error->getCode()}\n";
    }
}
$link = $page->querySelector('a');
attempt(
    fn() => [$link->closest('div, p')->id, $link->closest('span'), $link->matches('div a'), $link->matches('div > a')],
    fn() => [$link->parentNode->querySelector('div a'), $link->querySelector('a')],
    fn() => [html('<p class=A id=B>')->querySelector('.a#b'), html('<p class=A>')->getElementsByClassName('a')],
    fn() => xml('<a><B c="1"/></a>')->querySelectorAll('b, [C], a > B[c]'),
    fn() => $page->querySelector('a $'),
);

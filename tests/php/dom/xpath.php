<?php
set_error_handler(function ($level, $message) { echo "[$level] $message\n"; });
$d = new DOMDocument;
$d->loadXML('<?top here?><shop xmlns:m="urn:m" xml:lang="en-GB"><aisle n="1"><item xml:id="a" price="2.5">Tea</item><item price="4">Café  au lait </item><!--gap--></aisle>'
    . '<aisle n="2"><m:item m:k="v">Jam</m:item><item price="10"><![CDATA[Oil]]><div>3</div></item><other xmlns="urn:o"/></aisle></shop>');
$x = new DOMXPath($d);
function ask(string $expression, ...$rest) {
    try { $result = $GLOBALS['x']->evaluate($expression, ...$rest); } catch (Error $e) { $result = get_class($e) . ': ' . $e->getMessage(); }
    $path = fn($node) => $node instanceof DOMNode ? $node->getNodePath() : $node->nodeName;
    echo "$expression => ", $result instanceof DOMNodeList ? implode(' ', array_map($path, [...$result])) : var_export($result, true), "\n";
}
array_map(ask(...), ['/', '.', '*', '//item', '//item[1]', '(//item)[last()]', '//item[@price > 3]/@price', '//*[not(*)][position() mod 2 = 1]', '//m:*', '//@m:k', '//other',
    '//div/ancestor::*', '//div/ancestor::*[1]', '//div/ancestor-or-self::*[last()]', '//div/preceding::item', '//div/preceding::*[2]', '//comment()/following::*', '//comment()/preceding-sibling::*[1]',
    '//item/following-sibling::node()', '//item/..', '//div | //aisle | //div', '//text()', '/processing-instruction("top")', '/shop/namespace::*', 'descendant-or-self::aisle/child::item[.="Tea"]/self::item',
    '//aisle[item[2]]', '//aisle[@n=2]//*[local-name()="other"]', 'id("a nope")', '//item[lang("EN")][1]', 'count(//node())', 'count(//@*)', 'sum(//@price)', '//div div //div', '2*3 - -1', '7 mod -4', '1 div 0', '-1 div 0', 'string(0 div 0)',
    'string(1 div 3)', 'string(1e21)', 'string(123456789012)', 'string(.000001)', 'string(0.1+0.2)', 'string(-12.50)', 'string(1234.56789)', 'number(" 12 ")', 'number("1x")', 'number(true())', 'floor(-1.5)', 'ceiling(1.2)', 'round(2.5)', 'round(-2.5)',
    '//@price = 4', '//@price != 4', '//@price < //@n', '//none = false()', '"a" < "b"', '1 = "1.0"', '1 < 2 = true()', '1 = 2 or 2 >= 2 and 3 <= 2', 'boolean("0")',
    'string(//item[2])', 'normalize-space(//item[2])', 'string-length(//item[2])', 'concat("a", 1, true())', 'substring("12345", 1.5, 2.6)', 'substring("héllo", 2)', 'substring("abc", 0 div 0)', 'substring-before("a/b/c", "/")',
    'substring-after("a/b/c", "/")', 'translate("--aéa--", "aé-", "AE")', 'starts-with("abc", "")', 'contains("abc", "bc")', 'name(//m:item)', 'namespace-uri(//m:item)', 'name(/)',
    '//a[', 'nope()', 'p:a', '$a', 'count()', '"a', 'count(1)', '1 2', '', 'a/']);
$aisle = $x->query('//aisle')->item(1);
ask('item', $aisle); ask('//item[1]', $aisle); ask('m:item', $aisle, false);
var_dump($x->registerNamespace('o', 'urn:o'), $x->query('1')->length, $x->document === $d);
$x->registerNodeNamespaces = false;
ask('//o:other'); ask('//m:item');
ask('.', new DOMDocument);
$x->registerNamespace('php', 'http://php.net/xpath'); $x->registerNamespace('my', 'urn:my');
ask('php:function("strrev", "ab")');
$x->registerPhpFunctions(['strrev', 'last' => fn($nodes) => end($nodes)]);
$x->registerPhpFunctionNS('urn:my', 'even', fn(float $number) => $number % 2 == 0);
array_map(ask(...), ['php:functionString("strrev", //item)', 'php:function("last", //item)/div', 'php:function("trim", "")', '//aisle[my:even(number(@n))]', 'php:function(1)']);
$x->registerPhpFunctions();
ask('php:function("strlen", "abc")');
foreach (['', 'plain', "it's", 'a "b"', "'a' \"b\" c's"] as $text) echo DOMXPath::quote($text), "\n";

echo "-- SimpleXML\n";
$s = simplexml_import_dom($d);
print_r($s->xpath('//item[1]/text() | //@m:k | //aisle[2]/@n'));
var_dump($s->xpath('//none'), $s->xpath('count(*)'), $s->xpath('['), $s->registerXPathNamespace('o', 'urn:o'), $s->xpath('//o:*')[0]->getName(), (string) $s->aisle[1]->xpath('item/@price')[0]);
$s->aisle[0]->item[1]['price'] = 0;
$s->aisle[]->item[0] = 'a & b';
var_dump(empty($s->aisle->item[1]['price']), empty($s->aisle['n']), dom_import_simplexml($s->aisle[1]) === $aisle, dom_import_simplexml($s->aisle['n'])->nodeName);
unset($s->xpath('//m:item')[0][0]);
$aisle->setAttribute('n', 'two');
echo $s->aisle[1]['n'], "\n", $d->saveXML();

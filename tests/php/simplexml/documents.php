<?php
$shop = simplexml_load_string(<<<XML
<?xml version="1.0"?>
<!-- stock -->
<shop name="Corner &amp; Co" xmlns:m="urn:meta">
  <item id="1" m:tag="new"><title>Tea</title><price>2.5</price></item>
  <item id="2"><title><![CDATA[<Jam>]]></title><price>4</price><m:note>caf&#233;</m:note></item>
  <open>Mon</open><open>Tue</open><empty/>
</shop>
XML);

print_r($shop);
echo json_encode($shop), "\n", json_encode([$shop->open, $shop->item, $shop->item[1]->children('m', true)]), "\n";
foreach ($shop->item as $name => $item) {
    echo "$name {$item['id']} $item->title ", (float) $item->price * 2, ' ', $item->attributes('urn:meta')->tag ?? '-', "\n";
}
echo json_encode([count($shop), count($shop->item), count($shop->none), $shop->getName(), $shop->getDocNamespaces()]), "\n";
echo json_encode([isset($shop->item), isset($shop->none), isset($shop['name']), isset($shop->item[2]), empty($shop->empty)]), "\n";
echo json_encode([(bool) $shop->none, (bool) $shop->empty, $shop->none->deeper, $shop['none'], $shop->open == 'Mon']), "\n";
echo $shop->item->price + 1, "\n";

$copy = clone $shop;
$shop->item[0]->title = 'Green <tea> & "more"';
$shop->item[0]['id'] = '"7"';
$shop->open[] = 'Wed';
$shop->owner->name = 'Zoë';
$shop->addChild('x:extra', 'a &amp; b', 'urn:extra')->addAttribute('m:level', '3', 'urn:meta');
unset($shop->empty, $shop->item[1], $shop['name']);
echo $shop->asXML(), $shop->item->asXML(), "\n", $copy->item->title, "\n";

foreach (new RecursiveIteratorIterator(new SimpleXMLIterator('<a><b><c>1</c></b><d>2</d></a>')) as $name => $leaf) {
    echo "$name=$leaf\n";
}
echo simplexml_load_string('<!DOCTYPE a [<!ENTITY who "world">]><a>hello &who;</a>'), "\n";

libxml_use_internal_errors(true);
foreach (['', 'text', '<a>', "<a>\n<b></c></a>", '<a>&x;</a>', '<a/><b/>', '<p:a/>'] as $broken) {
    echo json_encode([simplexml_load_string($broken) === false, libxml_get_errors()]), "\n";
    libxml_clear_errors();
}
$laughs = '<!ENTITY e0 "ha">' . implode(array_map(fn($n) => "<!ENTITY e$n '" . str_repeat('&e' . $n - 1 . ';', 10) . "'>", range(1, 10)));
var_dump(simplexml_load_string("<!DOCTYPE a [$laughs]><a>&e10;</a>"), simplexml_load_string(str_repeat('<a>', 300) . str_repeat('</a>', 300)));
libxml_use_internal_errors(false);
try {
    new SimpleXMLElement('<a></b>');
} catch (Exception $thrown) {
    echo $thrown->getMessage(), "\n";
}

<?php
// Well-formedness, encodings, entities, DTDs and XInclude.
libxml_use_internal_errors(true);
function faults(bool $columns = true) {
    foreach (libxml_get_errors() as $e) echo "  $e->level/$e->code $e->line", $columns ? ":$e->column " : ' ', $e->message;
    libxml_clear_errors();
}
function load(string $xml, int $options = 0, bool $columns = true) {
    $document = new DOMDocument;
    echo $document->loadXML($xml, $options) ? $document->saveXML() : 'refused ' . addcslashes(substr($xml, 0, 50), "\0..\37\177..\377") . "\n";
    faults($columns);
    return $document;
}
foreach (['<a>', "<a>\n<b>\n</a>", '<a b></a>', '<a b=c/>', '<a b="<"/>', '<a>&x</a>', '<a>& </a>', '<a>&x;&y;</a>', 'x', '  ', '<a/>x', '<a/><b/>',
    '<a><!-- a', ' <?xml version="1.0"?><a/>', '<a>< b</a>', "<a>\xff</a>", "<a>\x01</a>", '<a>&#1;</a>', '<a>]]></a>', '<a', '<a b="1"c="2"/>',
    '<x:a y:b="1"/>', '<a b="1" b="2"/>', '<a></a', '<a xmlns="x"/>', '<a b="x', '<?xml version="1.1"?><a/>', '<a xmlns:p=""/>'] as $xml) load($xml);
load('<?xml version="1.0" encoding="nonesuch"?><a/>', 0, false);
load('<a><b>text</a>', LIBXML_RECOVER);
load("\xEF\xBB\xBF<?xml version='1.0' standalone='yes' ?>\r\n<?pi data?><a b='1\r\n\t2&#10;'>x\r\ny\xEF\xBB\xBF<![CDATA[<&]]>&lt;&#x1F600;</a><!--end-->\n");
echo bin2hex(load("<?xml version='1.0' encoding='ISO-8859-1'?><a>\x41&#x20AC;</a>")->textContent), "\n";
$d = new DOMDocument;
$d->loadXML("\xFF\xFE" . implode("\0", str_split('<a>b</a>')) . "\0"); echo $d->documentElement->textContent, "\n";
$d->loadXML("<?xml version='1.0' encoding='ISO-8859-1'?><a>\xE9</a>"); echo $d->documentElement->textContent, bin2hex(substr($d->saveXML(), -6)), "\n";
load("<a>\n <b> </b>\n <c xml:space='preserve'> <d/> </c> <e>x <f/> </e><![CDATA[y]]></a>", LIBXML_NOBLANKS | LIBXML_NOCDATA);
load('<a xmlns:p="urn:p"><b xmlns:p="urn:p"/></a>', LIBXML_NSCLEAN);
echo load("<a>\n\n<b\n/></a>")->documentElement->lastChild->getLineNo(), "\n";
var_dump($d->loadXML(str_repeat('<a>', 300) . str_repeat('</a>', 300)), libxml_get_last_error()->code, $d->loadXML(str_repeat('<a>', 300) . str_repeat('</a>', 300), LIBXML_PARSEHUGE));
libxml_clear_errors();

echo "-- entities\n";
$typed = '<!DOCTYPE a [<!ELEMENT a (b|c)*><!ELEMENT  b (#PCDATA)><!ATTLIST a x ID #IMPLIED y (one|two) "one"><!ENTITY e "<b>&#233;&f;</b>">'
    . '<!ENTITY f "]>"><!ENTITY % p "<!ELEMENT c EMPTY>">%p;<!-- c --><!NOTATION n SYSTEM "n">]><a x=" k ">&e;<c/></a>';
$d = load($typed);
var_dump($d->documentElement->textContent, $d->documentElement->firstChild->nodeType, $d->documentElement->getAttribute('y'), $d->getElementById('k')->tagName, $d->doctype->entities->length, $d->doctype->notations->item(0)->systemId);
load($typed, LIBXML_NOENT | LIBXML_DTDATTR);
$laughs = '<!ENTITY l0 "ha">';
for ($i = 1; $i < 10; $i++) $laughs .= "<!ENTITY l$i \"" . str_repeat('&l' . ($i - 1) . ';', 10) . '">';
foreach (["<!DOCTYPE a [$laughs]><a b='&l9;'/>", '<!DOCTYPE a [<!ENTITY e "&e;">]><a>&e;</a>'] as $xml) {
    var_dump($d->loadXML($xml, LIBXML_NOENT), libxml_get_errors()[0]->code);
    libxml_clear_errors();
}

echo "-- what is outside\n";
$folder = tempnam(sys_get_temp_dir(), 'xml'); unlink($folder); mkdir($folder); chdir($folder);
$files = ['secret.txt' => 'secret', 'part.xml' => '<part><p id="1"/><p id="2"/></part>', 'a.dtd' => '<!ENTITY % kind "CDATA"><!ATTLIST a from %kind; "dtd"><![IGNORE[<!ATTLIST a no CDATA "no">]]>'];
array_map(file_put_contents(...), array_keys($files), $files);
$outside = '<!DOCTYPE a SYSTEM "a.dtd" [<!ENTITY s SYSTEM "secret.txt">]><a>[&s;]</a>';
foreach ([0, LIBXML_NOENT, LIBXML_NOENT | LIBXML_NO_XXE, LIBXML_DTDLOAD | LIBXML_DTDATTR] as $options) {
    $d->loadXML($outside, $options);
    echo $d->saveXML($d->documentElement), $d->documentElement->textContent, "\n";
}
libxml_set_external_entity_loader(function ($public, $system) { echo basename($system), "\n"; return fopen('data:,mine', 'r'); });
$d->loadXML($outside, LIBXML_NOENT);
var_dump($d->documentElement->textContent, libxml_get_external_entity_loader() instanceof Closure, libxml_set_external_entity_loader(null));
var_dump(@libxml_disable_entity_loader(), $d->load('part.xml'), @libxml_disable_entity_loader(false), $d->load('part.xml'));
class Probe { public $context; function stream_open() { echo json_encode(stream_context_get_options($this->context)), "\n"; return false; } function url_stat() { return []; } }
stream_wrapper_register('probe', Probe::class);
libxml_set_streams_context(stream_context_create(['probe' => ['key' => 'value']]));
var_dump(@$d->load('probe://x'));
libxml_clear_errors();
$d->loadXML('<r xmlns:x="http://www.w3.org/2001/XInclude"><x:include href="part.xml"/><x:include href="secret.txt" parse="text"/>'
    . '<x:include href="part.xml" xpointer="xpointer(//p[2])"/><x:include href="none.xml"><x:fallback><no/></x:fallback></x:include></r>');
var_dump($d->xinclude(), $d->xinclude());
echo $d->saveXML();
libxml_clear_errors();
array_map(unlink(...), array_keys($files)); chdir('/'); rmdir($folder);

echo "-- validity\n";
$dtd = '<!DOCTYPE a [<!ELEMENT a (b,c?)+><!ELEMENT b (#PCDATA)><!ELEMENT c EMPTY><!ATTLIST b k (x|y) #REQUIRED to IDREF #IMPLIED>]>';
foreach (["$dtd<a><b k='x'/><c/><b k='y'>t</b></a>", "$dtd<a><c>t</c><b/></a>", "$dtd<a><b k='z' o='1' to='me'><d/></b></a>", '<a/>'] as $xml) {
    $d->loadXML($xml);
    var_dump($d->validate());
    foreach (libxml_get_errors() as $e) echo "  $e->code $e->message";
    libxml_clear_errors();
}

echo "-- as warnings\n";
libxml_use_internal_errors(false);
set_error_handler(function ($level, $message) { echo "[$level] $message\n"; });
$d->loadXML("<a xmlns='x'>\n<p:b></a>");
$d->loadXML('<a>', LIBXML_NOERROR);
simplexml_load_string("<a xmlns='x'>\n<p:b></a>");

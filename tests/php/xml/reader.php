<?php
function describe(XMLReader $r) { echo json_encode([$r->nodeType, $r->depth, $r->name, $r->localName, $r->prefix, $r->namespaceURI, $r->value, $r->hasValue, $r->isEmptyElement, $r->attributeCount, $r->xmlLang]), "\n"; }
$xml = "<!DOCTYPE r [<!ENTITY e 'v'>]><r xmlns:p='urn:p' xml:lang='en'>\n <p:a k='1' p:m='2'/><b>t&amp;&e;<![CDATA[c]]><i></i></b><!--n--><?pi d?></r>";
$r = new XMLReader;
try { $r->read(); } catch (Error $e) { echo $e->getMessage(), "\n"; }
var_dump($r->XML($xml));
while ($r->read()) {
    describe($r);
    while ($r->nodeType != XMLReader::END_ELEMENT && $r->moveToNextAttribute()) describe($r);
}
echo $r->nodeType, $r->depth, $r->name, "\n";
try { $r->isEmptyElement; } catch (Error $e) { echo $e->getMessage(), "\n"; }
try { $r->name = 'x'; } catch (Error $e) { echo $e->getMessage(), "\n"; }

$r = XMLReader::XML($xml);
var_dump($r->setParserProperty(XMLReader::SUBST_ENTITIES, true), $r->getParserProperty(XMLReader::SUBST_ENTITIES), $r->getParserProperty(XMLReader::VALIDATE));
while ($r->read() && $r->localName != 'a');
echo json_encode([$r->getAttribute('p:m'), $r->getAttribute('no'), $r->getAttributeNo(0), $r->getAttributeNs('m', 'urn:p'), $r->lookupNamespace('p'), $r->readOuterXml(),
    $r->moveToAttribute('k'), $r->value, $r->moveToAttributeNs('m', 'urn:p'), $r->value, $r->moveToAttributeNo(5), $r->moveToFirstAttribute(), $r->moveToElement(), $r->moveToElement(),
    $r->next('b'), $r->readInnerXml(), $r->readString(), $r->expand()->lastChild->tagName, simplexml_import_dom($r->expand(new DOMDocument))->getName(), $r->next(), $r->name, $r->close(), $r->name]), "\n";

$path = tempnam(sys_get_temp_dir(), 'reader');
file_put_contents($path, '<rows>' . implode(array_map(fn($n) => "<row n='$n'>" . str_repeat('é', $n) . '</row>', range(1, 150))) . '</rows>');
foreach ([XMLReader::open($path), XMLReader::fromUri($path), XMLReader::fromStream(fopen($path, 'r')), $r->open($path) ? $r : null] as $reader) {
    $reader->read(); $reader->read();
    $total = 0;
    do $total += strlen($reader->readString()) + $reader->getAttribute('n'); while ($reader->next('row'));
    echo $total, "\n";
}
unlink($path);
libxml_use_internal_errors(true);
$r = XMLReader::fromString('<a><b></a>');
while ($r->read());
echo libxml_get_errors()[0]->message;

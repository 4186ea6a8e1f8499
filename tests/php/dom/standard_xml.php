<?php
require __DIR__ . '/attempt.inc';
use Dom\XMLDocument;

$document = xml('<!DOCTYPE r [<!ENTITY e "v">]><r a="1" xmlns="urn:d" xmlns:p="urn:p"><p:c p:b="2" id="i">t<![CDATA[<]]>&e;</p:c><?pi d?><n xmlns=""/></r>');
$root = $document->documentElement;
$child = $root->firstChild;
$fresh = function (Closure $action) {
    $document = XMLDocument::createEmpty();
    $action($document, $document->appendChild($document->createElement('r')));
    return $document->saveXml();
};
attempt(
    fn() => $document->saveXml(),
    fn() => [$document->saveXml($child), $root->innerHTML, $child->outerHTML, $document->saveXml($root->lastChild, LIBXML_NOEMPTYTAG)],
    fn() => [$root->attributes, $root->getAttributeNames(), $root->getAttributeNS('http://www.w3.org/2000/xmlns/', 'p'), $child->childNodes, $root->childNodes],
    fn() => [$document->xmlEncoding, $document->xmlVersion, $document->xmlStandalone, $document->doctype->entities, $document->doctype->publicId, $document->doctype->textContent, $document->getElementById('i'), $document->title, $document->body],
    fn() => [$child->lookupNamespaceURI(null), $child->lookupNamespaceURI('xml'), $child->lookupPrefix('urn:p'), $root->lastChild->lookupNamespaceURI(''), $document->isDefaultNamespace('urn:d'), $root->lastChild->isDefaultNamespace(null)],
    fn() => array_map(fn($info) => [$info->prefix, $info->namespaceURI, $info->element], [...$child->getInScopeNamespaces(), ...$root->getDescendantNamespaces()]),
    fn() => [$document->getElementsByTagName('p:c'), $document->getElementsByTagName('c'), $document->getElementsByTagNameNS('*', 'c'), $document->getElementsByTagNameNS(null, '*')],
    fn() => [($inner = xml('<a xmlns:x="urn:x" xmlns:y="urn:y"><b c="1" xmlns:z="urn:z"><x:d/></b></a>')->firstChild->firstChild)->C14N(), $inner->C14N(true), $inner->getAttributeNames()],
    fn() => [(new Dom\XPath($document))->query('//p:c/@p:b'), (new Dom\XPath($document))->evaluate('string(/*/@a)')],
    fn() => (new Dom\XPath($document))->query('1 +'),
    fn() => [$child->cloneNode()->outerHTML, $child->cloneNode(true)->isEqualNode($child), (clone $document)->documentElement, $root->compareDocumentPosition($child)],
    fn() => [(string) simplexml_import_dom($root)['a'], Dom\import_simplexml(simplexml_load_string('<a xmlns="urn:a"/>'))->getAttributeNames()],
    fn() => $fresh(function ($d, $r) { $r->append($d->createElementNS('urn:a', 'a:x'), $d->createElementNS('urn:b', 'y')); $r->lastChild->append($d->createElement('z'), "<&>\"\r"); }),
    fn() => $fresh(function ($d, $r) { $r->setAttributeNS('urn:a', 'a:x', "<\"\n\t"); $r->setAttributeNS('urn:b', 'y', ''); $r->setAttributeNS('urn:c', 'a:z', ''); $r->setAttributeNS('urn:a', 'q:x', '2'); $r->setAttribute('xml:lang', 'en'); }),
    fn() => $fresh(function ($d, $r) { $d->formatOutput = true; $r->innerHTML = '<a><b/><!--c--></a><d>t<e/></d>'; $d->xmlStandalone = true; }),
    fn() => $fresh(fn($d, $r) => $r->append($d->importNode($child, true), $d->createElementNS('http://www.w3.org/1999/xhtml', 'br'), $d->createElementNS('http://www.w3.org/1999/xhtml', 'p'))),
    fn() => $fresh(function ($d, $r) { $old = new DOMDocument; $old->loadXML('<a xmlns:b="urn:b" c="1"><b:d/></a>'); $r->append($d->importLegacyNode($old->firstChild, true)); }),
    fn() => $fresh(function ($d, $r) { $r->append($d->adoptNode(xml('<a/>')->firstChild)); $r->firstChild->rename('urn:a', 'a:b'); $r->toggleAttribute('t'); $r->getAttributeNode('t')->rename(null, 'u'); }),
    fn() => $fresh(function ($d, $r) { $part = $d->createDocumentFragment(); $part->appendXml('<b:a xmlns:b="urn:b"/>b'); $r->replaceChildren($part, 'c'); $r->normalize(); $r->lastChild->splitText(1)->before($d->createComment('m')); }),
    fn() => $fresh(function ($d, $r) { $r->substitutedNodeValue = '&amp;&#65;'; $r->firstChild->replaceData(1, 5, 'é'); $r->id = '&amp;'; $r->attributes[0]->value .= '&lt;'; }),
    fn() => $fresh(fn($d, $r) => $d->replaceChild($d->createElement('s'), $r)),
    fn() => $fresh(fn($d, $r) => $r->replaceWith($d->createComment('c'), $d->createElement('s'))),
    fn() => $fresh(fn($d, $r) => $d->insertBefore($d->implementation->createDocumentType('r', 'p', 's'), $r)),
    fn() => $fresh(fn($d, $r) => $d->appendChild($d->implementation->createDocumentType('r', '', ''))),
    fn() => $fresh(fn($d, $r) => $r->appendChild($d->implementation->createDocumentType('r', '', ''))),
    fn() => $document->prepend($document->doctype->cloneNode()),
    fn() => $document->insertBefore($document->createElement('a'), $document->doctype),
    fn() => $fresh(fn($d, $r) => $d->append($d->createElement('s'))),
    fn() => $fresh(fn($d, $r) => $d->append('t')),
    fn() => $fresh(fn($d, $r) => $r->appendChild($r)),
    fn() => $fresh(fn($d, $r) => $r->appendChild($d->createAttribute('a'))),
    fn() => $fresh(fn($d, $r) => $r->appendChild($child)),
    fn() => $fresh(fn($d, $r) => $r->insertBefore($d->createElement('a'), $r)),
    fn() => $fresh(fn($d, $r) => $r->removeChild($r)),
    fn() => $fresh(fn($d, $r) => $r->append(1)),
    fn() => $fresh(fn($d, $r) => $r->append([])),
    fn() => $fresh(fn($d, $r) => $d->createElement('a')->remove()),
    fn() => $fresh(fn($d, $r) => $d->createTextNode('a')->appendChild($r)),
    fn() => $fresh(fn($d, $r) => $r->innerHTML = '<a>'),
    fn() => $fresh(fn($d, $r) => [$r->before($d->createComment('c')), $r->after($d->createProcessingInstruction('a', '')), $d->replaceChildren($d->createElement('s'))]),
    fn() => [xml('<a/>')->URL === getcwd() . '/', XMLDocument::createEmpty()->URL, xml('<?xml version="1.0" encoding="latin1"?><a>&#233;&#937;</a>')->saveXml() === "<?xml version=\"1.0\" encoding=\"latin1\"?>\n<a>\xE9&#937;</a>"],
    fn() => $fresh(function ($d, $r) { $r->append($d->createComment('--')); $r->innerHTML; }),
    fn() => [$root->lastChild->innerHTML = '<p:a/><b/>', $root->lastChild->firstChild->namespaceURI, $child->innerHTML = '<b/>', $child->firstChild->namespaceURI],
    fn() => $document->createElement('a b'),
    fn() => $document->createElementNS(null, 'a:b'),
    fn() => $document->createElementNS('urn:a', 'a:b:c'),
    fn() => $document->createAttributeNS('urn:a', 'xmlns'),
    fn() => $document->createCDATASection(']]>'),
    fn() => $document->createProcessingInstruction('a', '?>'),
    fn() => $document->importNode($document),
    fn() => $document->adoptNode($document),
    fn() => $root->setAttributeNode($child->attributes[0]),
    fn() => $root->removeAttributeNode($child->attributes[0]),
    fn() => $root->setAttribute('', ''),
    fn() => $child->attributes[0]->rename(null, 'id'),
    fn() => $document->createTextNode('ab')->substringData(3, 1),
    fn() => $document->createTextNode('ab')->substringData(1, -1),
    fn() => $document->createTextNode('ab')->splitText(3),
    fn() => $document->textContent = 'a',
    fn() => $document->xmlVersion = '3',
    fn() => [$root->textContent = null, $root->childNodes, $root->attributes[2]->nodeValue = null, $root->outerHTML],
    fn() => xml('<a>'),
    fn() => xml(''),
    fn() => xml('<a/>', 1 << 30),
    fn() => XMLDocument::createFromFile('/absent.xml'),
    fn() => XMLDocument::createFromString("<a>\xE9</a>", 0, 'ISO-8859-1')->documentElement->textContent,
    fn() => XMLDocument::createEmpty('1.1', 'none'),
    fn() => (new Dom\Implementation)->createDocument('urn:a', 'a:b')->saveXml(),
    fn() => xml('<a xmlns:x="urn:x">1</a>')->schemaValidateSource('<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="a" type="int"/></schema>'),
    fn() => [$document->registerNodeClass(Dom\Comment::class, Remark::class), $document->createComment('a')],
    fn() => $document->registerNodeClass(DOMComment::class, null),
    fn() => new Dom\Element,
    fn() => serialize($root),
    fn() => Dom\HIERARCHY_REQUEST_ERR,
);
$text = xml('<a>t</a>')->firstChild->firstChild;
$text->ownerDocument->documentURI = 'urn:a';
print_r($text);

class Remark extends Dom\Comment {}

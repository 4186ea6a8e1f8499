<?php
// Building, moving and inspecting nodes.
set_error_handler(function ($level, $message) { echo "[$level] $message\n"; });
function show(...$values) { echo implode(' ', array_map(fn($v) => $v instanceof DOMNode ? get_class($v) . ":$v->nodeName" : json_encode($v, JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE), $values)), "\n"; }
function attempt(callable $action) { try { show($action()); } catch (Throwable $e) { echo get_class($e), ' ', $e->getCode(), ' ', $e->getMessage(), "\n"; } }
function parsed(string $xml, int $options = 0) { $document = new DOMDocument; $document->loadXML($xml, $options); return $document; }

$d = new DOMDocument('1.0', 'UTF-8');
$d->formatOutput = true;
$root = $d->appendChild($d->createElement('shelf'));
foreach (['Dune' => 1965, 'Émile & co' => 1762] as $title => $year) {
    $book = $root->appendChild($d->createElement('book'));
    $book->setAttribute('year', $year);
    $book->appendChild($d->createElement('title'))->appendChild($d->createTextNode($title));
}
$root->insertBefore($d->createComment(' first '), $root->firstChild);
$root->appendChild($d->createProcessingInstruction('sort', 'by="year"'));
$root->appendChild($d->createElement('note', 'a &amp; b &#233; &own;'))->appendChild($d->createCDATASection('x]]>y'));
$root->appendChild($d->createElement('empty'));
echo $d->saveXML(), $d->saveXML($book), "\n", $d->saveXML($root->lastChild, LIBXML_NOEMPTYTAG), "\n";
echo strlen($d->saveXML(null, LIBXML_NOXMLDECL)), "\n";
show($root->childNodes->length, count($root->childNodes), $root->childNodes[1], $root->childNodes->item(9), isset($root->childNodes[2]), $root->childElementCount);
show($root->firstElementChild === $book->previousElementSibling, $book->nextSibling, $book->parentNode, $root->parentElement, $book->textContent, $book->isConnected);
show($book->getNodePath(), $book->getAttributeNode('year')->getNodePath(), $book->firstChild->firstChild->getNodePath(), $root->firstChild->getNodePath(), $d->getNodePath());
show($root->contains($book), $book->getRootNode() === $d, $book->compareDocumentPosition($root), $root->compareDocumentPosition($book), $book->compareDocumentPosition($root->lastChild));
show($book->isSameNode($book), $book->isEqualNode($book->cloneNode(true)), $book->isEqualNode($book->cloneNode()), $book->hasAttributes(), $book->hasChildNodes(), $book->isSupported('XML', '1.0'));
print_r($book->firstChild->firstChild);
print_r($book->getAttributeNode('year'));
show(property_exists($book, 'tagName'), isset($book->nodeValue), isset($d->nodeValue), empty($book->prefix), get_object_vars($book), (array) $book);

echo "-- live lists\n";
$d = parsed('<r><a/><a/><a/><b><a/></b></r>');
$all = $d->getElementsByTagName('a');
foreach ($all as $index => $a) { echo $index; $a->parentNode->removeChild($a); }
show($all->length, $d->saveXML($d->documentElement));
foreach ($d->documentElement->childNodes as $child) { $child->remove(); }
show($d->saveXML($d->documentElement), iterator_to_array($all->getIterator()) === [$all[0]]);

echo "-- moving\n";
$d = parsed('<r><a/>text<b/></r>');
[$r, $a, $b] = iterator_to_array($d->getElementsByTagName('*'));
$a->before('1', $b); $a->after($d->createElement('c'), '2'); $r->prepend('0'); $r->append('3', '4');
show($d->saveXML($r), $r->childNodes->length);
$r->normalize(); $b->replaceWith('B', $b, 'b'); $a->insertAdjacentText('afterbegin', 'in'); $a->insertAdjacentElement('afterEnd', $b);
$r->firstChild->after('!'); $r->lastChild->before($d->createComment('c')); $r->lastChild->previousSibling->replaceWith('C'); $r->lastChild->remove();
$d->normalizeDocument();
show($d->saveXML($r), $r->childNodes->length, $r->replaceChild($d->createElement('n'), $a), $a->parentNode);
$f = $d->createDocumentFragment();
show($f->appendXML('<x y="1"/>tail'), $f->appendXML('<open>'));
$f->append('z'); $f->prepend('a');
show($d->saveXML($f), $r->appendChild($f)->nodeName, $f->firstChild, $d->saveXML($r));
$f->replaceChildren('only'); $r->replaceChildren($f, $a);
$other = new DOMDocument;
$other->append($other->importNode($r, true)); $other->prepend($other->createComment('top'));
$other->documentElement->appendChild($other->adoptNode($a));
show($other->saveXML(), $d->saveXML($r), $a->ownerDocument === $other);
$other->replaceChildren(); show($other->saveXML());
attempt(fn() => $r->appendChild($a));
attempt(fn() => $r->appendChild($r));
attempt(fn() => $r->appendChild($f));
attempt(fn() => $r->removeChild($d->createElement('x')));
attempt(fn() => $r->append(1));
attempt(fn() => $d->createElement('1 x'));
attempt(fn() => $d->createElement('x', 'a & b')->textContent);
attempt(fn() => $r->nodeType = 2);
attempt(fn() => $r->textContent = []);
attempt(fn() => $d->encoding = 'nonesuch');
attempt(fn() => serialize($r));
attempt(fn() => unserialize('O:7:"DOMNode":0:{}'));
attempt(fn() => (new DOMNode)->nodeName);
attempt(fn() => (new DOMNode)->hasChildNodes());
attempt(fn() => (new DOMElement('loose'))->appendChild(new DOMText('x')));
attempt(fn() => $r->insertAdjacentText('nowhere', ''));
attempt(fn() => $d->loadXML(''));
$d->strictErrorChecking = false;
attempt(fn() => $r->appendChild($a));

echo "-- constructors\n";
$d = new DOMDocument;
$e = $d->appendChild(new DOMElement('p:e', 'v', 'urn:p'));
attempt(fn() => $e->append(new DOMText));
array_map($e->appendChild(...), [new DOMText('<t>'), new DOMComment('c'), new DOMCdataSection('d'), new DOMProcessingInstruction('pi', 'x'), new DOMEntityReference('amp'), $d->createEntityReference('x')]);
$e->setAttributeNode(new DOMAttr('k', 'é"'));
show($d->saveXML(), (new DOMDocumentFragment)->ownerDocument);
$i = new DOMImplementation;
$made = $i->createDocument('http://www.w3.org/1999/xhtml', 'html', $i->createDocumentType('html', '-//W3C//DTD XHTML 1.0 Strict//EN', 'strict.dtd'));
$made->documentElement->append($made->createElement('br'), $made->createElement('p'));
show($made->saveXML(), $made->doctype->publicId, $i->hasFeature('core', '1.0'), $i->hasFeature('html', '1.0'));

echo "-- attributes\n";
$e = parsed('<e xmlns="urn:d" xmlns:p="urn:p" a="1" p:b="2" xml:id="me"/>')->documentElement;
show($e->getAttributeNames(), $e->getAttribute('p:b'), $e->getAttribute('xmlns:p'), $e->getAttributeNS('urn:p', 'b'), $e->hasAttribute('b'), $e->hasAttributeNS(null, 'a'));
foreach ($e->attributes as $name => $attribute) show($name, $attribute->nodeName, $attribute->name, $attribute->value, $attribute->isId(), $attribute->nextSibling);
show($e->attributes['a']->value, $e->attributes->getNamedItem('b'), $e->attributes->getNamedItemNS('urn:p', 'b'), $e->attributes->item(2), $e->attributes->count(), iterator_count($e->attributes->getIterator()));
show($e->toggleAttribute('t'), $e->toggleAttribute('a'), $e->removeAttribute('none'), $e->ownerDocument->getElementById('me'), $e->getAttributeNode('none'), $e->getAttributeNodeNS('urn:p', 'b'));
$e->className = 'x y'; $e->id = 'i'; $e->setAttribute('p:c', '&amp;'); $e->setAttributeNS('urn:q', 'q:d', '4'); $e->setAttributeNS('urn:r', 'e', '5');
$e->setAttributeNS('http://www.w3.org/2000/xmlns/', 'xmlns:s', 'urn:s'); $e->removeAttributeNS('urn:p', 'b');
$n = $e->ownerDocument->createAttributeNS('urn:t', 't:n'); $n->value = 'a&lt;b';
show($e->setAttributeNodeNS($n), $e->setAttributeNode($e->ownerDocument->createAttribute('t')), $e->removeAttributeNode($e->getAttributeNode('id')), $e->ownerDocument->saveXML($e));
$e->setIdAttribute('class', true); $e->setIdAttributeNS('urn:q', 'd', true); $e->setIdAttributeNode($n, true);
show(array_map(fn($id) => $e->ownerDocument->getElementById($id) === $e, ['x y', '4', 'a<b', '5']));
show($e->lookupNamespaceURI(null), $e->lookupNamespaceURI('s'), $e->lookupPrefix('urn:q'), $e->isDefaultNamespace('urn:d'));
print_r($e->getAttributeNode('xmlns:p'));
attempt(fn() => $e->setAttributeNS(null, 'p:x', ''));

echo "-- namespaces\n";
$d = new DOMDocument;
$feed = $d->appendChild($d->createElementNS('urn:feed', 'feed'));
$feed->appendChild($d->createElementNS('urn:feed', 'title', 'T'));
$entry = $d->createElement('entry');
$entry->appendChild($d->createElementNS('urn:other', 'inner'));
$entry->appendChild($d->createElementNS('urn:m', 'm:inner'))->prefix = 'n';
$feed->appendChild($entry);
show($d->saveXML($feed), $d->getElementsByTagNameNS('urn:feed', '*')->length, $feed->getElementsByTagNameNS('*', 'inner')->length, $feed->getElementsByTagName('inner')->length);
$d = parsed('<a xmlns="urn:a" xmlns:b="urn:b" xmlns:u="urn:u" xml:lang="en"><!--c--><c z="1" b:y="&#9;" a="2"><b:d/>&#13;</c></a>');
$c = $d->documentElement->lastChild;
show($d->saveXML($c), $d->saveXML($c->cloneNode(true)));
show($c->C14N(), $c->C14N(true), $d->C14N(false, true), $c->C14N(true, false, null, ['u']), $d->C14N(true, false, ['query' => '//x:d | //x:d/namespace::*', 'namespaces' => ['x' => 'urn:b']]));
show($d->saveXML($d->documentElement->removeChild($c)));

echo "-- text\n";
$t = parsed('<t>héllo wörld</t>')->documentElement->firstChild;
show($t->length, $t->substringData(1, 4), $t->appendData('!'), $t->insertData(0, '¡'), $t->deleteData(2, 1), $t->replaceData(5, 100, ' x'), $t->data);
show($t->splitText(3)->data, $t->data, $t->wholeText, $t->isWhitespaceInElementContent(), $t->isElementContentWhitespace(), $t->ownerDocument->saveXML());
attempt(fn() => $t->substringData(9, 1));

echo "-- subclasses and lifetimes\n";
class Tagged extends DOMElement { public $tag = 'none'; }
$d = parsed('<a><b><c/></b></a>');
$d->registerNodeClass('DOMElement', Tagged::class);
$b = $d->documentElement->firstChild; $b->tag = 'kept';
$copy = clone $d; $copy->documentElement->nodeValue = 'x &amp; y';
unset($d);
show($b, $b->parentNode->firstChild->tag, $b->ownerDocument->saveXML(), $copy->saveXML(), $copy->documentElement);
$c = $b->firstChild; $b->remove(); unset($b);
show($c->parentNode);
attempt(fn() => $copy->registerNodeClass('DOMText', Tagged::class));
$deep = $copy->createElement('d');
for ($i = 0; $i < 600; $i++) { $outer = $copy->createElement('d'); $outer->appendChild($deep); $deep = $outer; }
show(strlen($copy->saveXML($deep->cloneNode(true))));

echo "-- files\n";
$path = tempnam(sys_get_temp_dir(), 'dom');
show($copy->save($path), $copy->load($path), $copy->documentURI === realpath($path), $copy->C14NFile($path), file_get_contents($path), $copy->saveHTMLFile($path), $copy->loadHTMLFile($path), $copy->saveHTML());
unlink($path);
attempt(fn() => $copy->load('/no/such/file.xml'));

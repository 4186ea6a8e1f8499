<?php
// Each step is taken through a method and through its function, with and without indentation.
$steps = [
    ['start_document', '1.0', 'utf-8', 'yes'], ['start_dtd', 'r', 'pub', 'sys'], ['write_dtd_element', 'r', '(a*)'], ['start_dtd_element', 'a'], ['text', 'ANY'], ['end_dtd_element'],
    ['write_dtd_attlist', 'r', 'k CDATA #IMPLIED'], ['start_dtd_attlist', 'a'], ['text', 'k ID #IMPLIED'], ['end_dtd_attlist'], ['write_dtd_entity', 'e', 'v'], ['write_dtd_entity', 'f', '', false, 'p', 's', 'n'],
    ['start_dtd_entity', 'p', true], ['text', 'x'], ['end_dtd_entity'], ['end_dtd'], ['write_pi', 'style', 'a="b"'], ['start_element_ns', 'p', 'r', 'urn:p'], ['write_attribute', 'k', "é<\"'\n"],
    ['write_attribute_ns', 'q', 'k', 'urn:q', '1'], ['start_attribute', 'm'], ['text', 'a'], ['text', '&'], ['end_attribute'], ['start_attribute_ns', 'q', 'n', null], ['write_comment', 'late'], ['end_attribute'],
    ['write_element', 'a'], ['write_element', 'a', ''], ['write_element', 'a', "é<\"'\r"], ['write_element_ns', null, 'b', 'urn:b', 'x'], ['write_attribute', 'late', ''], ['start_element', 'c'], ['full_end_element'],
    ['start_element', 'd'], ['write_cdata', '<x>'], ['start_cdata'], ['text', '&'], ['end_cdata'], ['end_element'], ['start_comment'], ['text', '<c>'], ['end_comment'], ['start_pi', 'go'], ['text', 'now'], ['end_pi'],
    ['start_element', 'e'], ['write_raw', '<raw/>'], ['write_element', 'f', 'x'], ['end_element'], ['start_element', 'open'], ['start_element', 'inner'], ['end_document'], ['end_element'],
];
foreach ([false, true] as $indents) {
    [$object, $handle] = [XMLWriter::toMemory(), xmlwriter_open_memory()];
    foreach ([['set_indent', $indents], ['set_indent_string', '  '], ...$steps] as $step) {
        $name = array_shift($step);
        [$first, $second] = [$object->{str_replace('_', '', $name)}(...$step), "xmlwriter_$name"($handle, ...$step)];
        if (!$first || !$second) echo "$name: ", json_encode([$first, $second]), "\n";
    }
    echo $text = $object->outputMemory(false);
    var_dump($text === xmlwriter_output_memory($handle), $text === $object->flush(), xmlwriter_flush($handle));
}
$w = new XMLWriter;
try { $w->text('x'); } catch (Error $e) { echo $e->getMessage(), "\n"; }
$w->openMemory();
try { $w->startElement('1'); } catch (ValueError $e) { echo $e->getMessage(), "\n"; }
try { xmlwriter_write_attribute($w, 'a b', ''); } catch (ValueError $e) { echo $e->getMessage(), "\n"; }
$w->writeDtd('html', null, null, '<!-- -->'); xmlwriter_write_dtd($w, 'b', null, 's'); $w->startElement('a'); $w->writeAttribute('b', 'é'); $w->endDocument();
echo $w->outputMemory();

$path = tempnam(sys_get_temp_dir(), 'writer');
foreach ([fn() => xmlwriter_open_uri($path), fn() => XMLWriter::toUri($path), fn() => XMLWriter::toStream(fopen($path, 'w')), fn() => $w->openUri($path) ? $w : null] as $open) {
    $writer = $open();
    $writer->startDocument('1.0', 'ISO-8859-1'); $writer->writeElement('a', 'é€');
    echo $writer->flush() > 0 ? '' : 'nothing written ';
    $writer->writeComment('written on destruction');
    if ($writer === $w) $w = null;
    unset($writer);
    echo addcslashes(file_get_contents($path), "\n\200..\377"), "\n";
}
unlink($path);

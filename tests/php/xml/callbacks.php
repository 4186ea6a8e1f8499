<?php
set_error_handler(function ($level, $message) { echo "[$level] $message\n"; });
function tracer(string $what) { return function ($parser, ...$arguments) use ($what) { echo $what, json_encode($arguments, JSON_UNESCAPED_SLASHES), ' line ', xml_get_current_line_number($parser), "\n"; return true; }; }
$xml = "<?xml version='1.0'?><!DOCTYPE a [<!NOTATION gif SYSTEM 'viewer'><!ENTITY pic SYSTEM 'p.gif' NDATA gif><!ENTITY far SYSTEM 'far.xml'><!ENTITY e 'near'>]>"
    . "<a xmlns='urn:d' xmlns:p='urn:p' p:k='v' n='&e;'>\n<p:b/>café &amp; &e;&far;<![CDATA[<c>]]><?pi data?><!--note--></a>";
foreach ([xml_parser_create(), xml_parser_create_ns(null, '#')] as $index => $parser) {
    xml_set_element_handler($parser, tracer('start'), tracer('end'));
    xml_set_character_data_handler($parser, tracer('text'));
    xml_set_processing_instruction_handler($parser, tracer('pi'));
    xml_set_notation_decl_handler($parser, tracer('notation'));
    xml_set_unparsed_entity_decl_handler($parser, tracer('unparsed'));
    xml_set_external_entity_ref_handler($parser, tracer('external'));
    xml_set_start_namespace_decl_handler($parser, tracer('namespace'));
    xml_set_end_namespace_decl_handler($parser, tracer('namespace end'));
    if ($index) { xml_set_default_handler($parser, tracer('default')); xml_parser_set_option($parser, XML_OPTION_CASE_FOLDING, false); }
    var_dump(xml_parse($parser, $xml, true));
}

echo "-- a byte at a time\n";
class Collector { public $seen = ''; function open($parser, $name) { $this->seen .= "<$name>"; } function text($parser, $text) { $this->seen .= $text; } }
$parser = xml_parser_create('UTF-8');
xml_set_object($parser, $collector = new Collector);
xml_set_element_handler($parser, 'open', null);
xml_set_character_data_handler($parser, $collector->text(...));
foreach (str_split("<r a='>'>é&lt;<!-- > --><b/>\r\n<![CDATA[]]]]></r>") as $byte) xml_parse($parser, $byte) or print "failed\n";
var_dump(xml_parse($parser, '', true), $collector->seen, xml_parser_free($parser));

echo "-- into a structure\n";
$parser = xml_parser_create();
var_dump(xml_parser_set_option($parser, XML_OPTION_SKIP_WHITE, 1), xml_parser_set_option($parser, XML_OPTION_TARGET_ENCODING, 'us-ascii'), xml_parser_set_option($parser, XML_OPTION_SKIP_TAGSTART, 1));
echo json_encode(array_map(fn($option) => xml_parser_get_option($parser, $option), range(1, 5))), "\n";
echo xml_parse_into_struct($parser, "<xa>\n <xb k='é'>1&amp;2</xb>mid<xb/>\n</xa>", $values, $index), json_encode($values), json_encode($index), "\n";

echo "-- errors\n";
foreach (["<a>\n<b></a>", '<a>&x;</a>', '<a/><b/>', '<a b=1/>'] as $xml) {
    $parser = xml_parser_create();
    echo xml_parse($parser, $xml, true), ' ', $code = xml_get_error_code($parser), ' ', xml_error_string($code), ' ', xml_get_current_line_number($parser), ':', xml_get_current_column_number($parser), ' ', xml_get_current_byte_index($parser), "\n";
}
$parser = xml_parser_create();
xml_set_element_handler($parser, fn($parser) => xml_parse($parser, '<b/>'), null);
foreach ([fn() => xml_parse($parser, '<a/>', true), fn() => new XMLParser, fn() => xml_parser_create('EBCDIC'), fn() => xml_parser_get_option($parser, 9), fn() => xml_set_default_handler($parser, [])] as $action) {
    try { $action(); } catch (Error $e) { echo get_class($e), ' ', $e->getMessage(), "\n"; }
}

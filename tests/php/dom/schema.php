<?php
libxml_use_internal_errors(true);
function schema(string $body, string $attributes = '') { return "<s:schema xmlns:s='http://www.w3.org/2001/XMLSchema' $attributes>$body</s:schema>"; }
function check(string $schema, string ...$documents) {
    foreach ($documents as $xml) {
        $d = new DOMDocument;
        $d->loadXML(preg_replace('/^<\w+/', '$0 xmlns:i="http://www.w3.org/2001/XMLSchema-instance"', $xml));
        echo $xml, ': ', @$d->schemaValidateSource($schema) ? 'valid' : 'invalid', "\n";
        foreach (libxml_get_errors() as $e) echo "  $e->code $e->message";
        libxml_clear_errors();
    }
}
check(schema('<s:element name="r"><s:complexType><s:sequence><s:element name="a" minOccurs="0" maxOccurs="2" type="s:int"/><s:group ref="g" maxOccurs="unbounded"/>
    <s:any namespace="##other" processContents="lax" minOccurs="0"/></s:sequence><s:attributeGroup ref="common"/></s:complexType></s:element>
    <s:group name="g"><s:choice><s:element name="b"><s:complexType/></s:element><s:element name="c" nillable="true" type="s:date"/></s:choice></s:group>
    <s:attributeGroup name="common"><s:attribute name="k" use="required" type="s:boolean"/><s:attribute name="v" fixed="1" type="s:decimal"/></s:attributeGroup>', 'xmlns="urn:t" targetNamespace="urn:t" elementFormDefault="qualified"'),
    '<r xmlns="urn:t" k="1" v="1.0"><a> 1 </a><b/><c>2024-02-29</c><c i:nil="true"/><x xmlns="urn:x"><y/></x></r>', '<r/>', '<r xmlns="urn:t" z="1" v="2"/>',
    '<r xmlns="urn:t" k="yes"><a>1</a><a>x</a><a>3</a></r>', '<r xmlns="urn:t" k="0">text<b>t</b><b><b/></b><c>2023-02-29</c><c><b/></c></r>');
check(schema('<s:element name="r"><s:complexType><s:all><s:element name="a"/><s:element name="b" minOccurs="0"/></s:all></s:complexType></s:element>'),
    '<r><b/><a x="1">t<any/></a></r>', '<r><b/></r>', '<r><b/><a/><a/></r>');
check(schema('<s:complexType name="shape" abstract="true"><s:sequence><s:element name="n" type="s:string"/></s:sequence><s:attribute name="id" type="s:ID"/></s:complexType>
    <s:complexType name="circle"><s:complexContent><s:extension base="shape"><s:sequence><s:element name="radius" type="length"/></s:sequence></s:extension></s:complexContent></s:complexType>
    <s:complexType name="length"><s:simpleContent><s:extension base="s:positiveInteger"><s:attribute name="unit"/></s:extension></s:simpleContent></s:complexType>
    <s:element name="shape" type="shape"/><s:element name="disc" type="circle" substitutionGroup="shape"/>
    <s:element name="r"><s:complexType><s:sequence><s:element ref="shape" maxOccurs="9"/></s:sequence></s:complexType></s:element>'),
    '<r><shape i:type="circle" id="a"><n/><radius unit="m">2</radius></shape><disc><n/><radius>1</radius></disc></r>', '<r><shape><n/></shape><disc><n/><radius>0</radius></disc><disc><n/></disc></r>');
check(schema('<s:element name="r"><s:complexType><s:choice maxOccurs="unbounded"><s:element name="e"><s:complexType><s:attribute name="k" type="s:int"/><s:attribute name="to" type="s:int"/></s:complexType></s:element></s:choice></s:complexType>
    <s:key name="key"><s:selector xpath="e"/><s:field xpath="@k"/></s:key><s:keyref name="link" refer="key"><s:selector xpath=".//e"/><s:field xpath="@to"/></s:keyref></s:element>'),
    '<r><e k="1" to="02"/><e k="2"/></r>', '<r><e k="1"/><e k="01"/><e/><e k="3" to="9"/></r>');
function values(string $definition, string ...$values) { check(schema("<s:element name='v' type='t'/><s:simpleType name='t'>$definition</s:simpleType>"), ...array_map(fn($value) => "<v>$value</v>", $values)); }
values('<s:restriction base="s:token"><s:enumeration value="a b"/><s:enumeration value="c"/></s:restriction>', ' a  b ', 'd');
values('<s:restriction base="s:string"><s:pattern value="[a-z-[aeiou]]\d{2}$?"/><s:pattern value="\i\c*é"/><s:minLength value="3"/><s:maxLength value="4"/></s:restriction>', 'b12$', 'x-é', 'a12', 'xé', 'abcdé');
values('<s:restriction base="s:decimal"><s:minExclusive value="0"/><s:maxInclusive value="100"/><s:fractionDigits value="1"/></s:restriction>', '100.0', '0', '100.5', '1.25', '1e1');
values('<s:list itemType="s:byte"/>', '1 -128', '1 128');
values('<s:union memberTypes="s:boolean s:duration s:dateTime"/>', 'true', 'P1Y2DT3.5S', '2001-10-26T21:32:52.1+02:00', 'P', '2001-10-26T25:00:00');
check(schema('<s:element name="v" type="missing"/>'), '<v/>');
check('<no/>', '<v/>');

$folder = tempnam(sys_get_temp_dir(), 'xsd'); unlink($folder); mkdir($folder);
$files = [
    "$folder/main.xsd" => schema('<s:include schemaLocation="part.xsd"/><s:import namespace="urn:o" schemaLocation="other.xsd"/><s:element name="r" type="whole"/>', 'xmlns="urn:m" targetNamespace="urn:m"'),
    "$folder/part.xsd" => schema('<s:complexType name="whole"><s:sequence><s:any namespace="urn:o"/></s:sequence><s:attribute name="mode" default="fast"/></s:complexType>'),
    "$folder/other.xsd" => schema('<s:element name="o" type="s:int"/>', 'targetNamespace="urn:o"'),
];
array_map(file_put_contents(...), array_keys($files), $files);
$d = new DOMDocument;
foreach (['<o xmlns="urn:o">1</o>', '<p xmlns="urn:o"/>'] as $inner) {
    $d->loadXML("<r xmlns='urn:m'>\n$inner</r>");
    var_dump($d->schemaValidate("$folder/main.xsd", LIBXML_SCHEMA_CREATE), $d->documentElement->getAttribute('mode'));
    $reader = XMLReader::fromString($d->saveXML());
    $reader->setSchema("$folder/main.xsd");
    while ($reader->read());
    var_dump($reader->isValid());
}
echo libxml_get_errors()[0]->line, ' ', libxml_get_errors()[0]->message;
array_map(unlink(...), array_keys($files)); rmdir($folder);

<?xml version="1.0"?>
<ruleset name="Basket">
    <file>src</file>
    <rule ref="PSR12"/>
    <rule ref="Generic.Arrays.DisallowLongArraySyntax"/>
    <rule ref="Generic.Files.LineLength">
        <properties>
            <property name="lineLimit" value="70"/>
        </properties>
    </rule>
</ruleset>

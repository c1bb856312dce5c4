<?xml version="1.0"?>
<ruleset name="zvalscope tests">
    <!-- Tests and sample programs put several statements on a line on purpose, so only these parts of PSR-12 apply. -->
    <arg name="extensions" value="php,inc,phpt/php"/>
    <arg value="s"/>
    <file>.</file>
    <file>../examples</file>
    <file>../benches/workloads</file>
    <arg name="basepath" value=".."/>
    <!-- phpcs 3 cannot read property hooks. -->
    <exclude-pattern>/inspect/lazy\.phpt</exclude-pattern>

    <rule ref="Generic.Files.ByteOrderMark"/>
    <rule ref="Generic.Files.LineEndings"/>
    <rule ref="Generic.PHP.LowerCaseType"/>
    <rule ref="Generic.WhiteSpace.DisallowTabIndent"/>
    <rule ref="PSR12.Keywords.ShortFormTypeKeywords"/>
    <rule ref="PSR2.ControlStructures.ElseIfDeclaration"/>

    <!-- These would also judge the expected output of a .phpt file. -->
    <rule ref="Generic.PHP.LowerCaseConstant">
        <exclude-pattern>\.phpt$</exclude-pattern>
    </rule>
    <rule ref="Generic.PHP.LowerCaseKeyword">
        <exclude-pattern>\.phpt$</exclude-pattern>
    </rule>
    <rule ref="Squiz.WhiteSpace.SuperfluousWhitespace.EndLine">
        <exclude-pattern>\.phpt$</exclude-pattern>
    </rule>
    <rule ref="Generic.Functions.FunctionCallArgumentSpacing">
        <exclude-pattern>\.phpt$</exclude-pattern>
    </rule>
</ruleset>

--TEST--
phpinfo() shows the version, the settings and the active hooks
--INI--
zvalscope.trace_copies=1
--FILE--
<?php (new ReflectionExtension('zvalscope'))->info();
--EXPECTF--
zvalscope

Version => %d.%d.%d
Active hooks => %Swrite opcodes, array functions%S

Directive => Local Value => Master Value
%Azvalscope.trace_copies => 1 => 1%A

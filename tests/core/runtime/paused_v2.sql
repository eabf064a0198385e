BEGIN TRANSACTION;
CREATE TABLE audit (
    id TEXT NOT NULL,
    at REAL NOT NULL,
    session TEXT NOT NULL,
    request TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL,
    actor TEXT NOT NULL,
    reference TEXT NOT NULL,
    PRIMARY KEY (at, id)
) WITHOUT ROWID;
CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    session INTEGER NOT NULL,
    bot TEXT NOT NULL,
    channel TEXT NOT NULL,
    status TEXT NOT NULL,
    started REAL NOT NULL,
    updated REAL NOT NULL,
    window_start INTEGER NOT NULL,
    requests INTEGER NOT NULL,
    due REAL,
    record TEXT NOT NULL
, person TEXT NOT NULL DEFAULT '', alias TEXT NOT NULL DEFAULT '', name TEXT NOT NULL DEFAULT '', reference TEXT NOT NULL DEFAULT '', waits TEXT NOT NULL DEFAULT '', queue TEXT NOT NULL DEFAULT '');
INSERT INTO "conversations" VALUES('23a7a649ea1e26429796',1,'task','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["asker","end"],"children":{"asker@1":{"kind":"task","instruction":"","spent":[0,1],"listening":true}}},"floor":"task@1/asker@1","question":"Which colour?","asked_after":1},"runs":1,"events":2,"window":[0]},"letters":1}','test:user','','','','answer','');
INSERT INTO "conversations" VALUES('5a9d3f52630e56e7b148',1,'approval','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["payer","end"],"children":{"payer@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_59599ebeaed60332","name":"pay","args":{},"request":"c9bcebbf0865","state":{},"terms":{"args":{},"by":"staff","quorum":2,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}},"runs":1,"events":4,"window":[0]},"requests":{"c9bcebbf0865":{"kind":"approval","title":"Allow pay?","id":"c9bcebbf0865","path":"approval@1/payer@1/call_59599ebeaed60332","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"quorum":2,"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2}','test:user','','','','staff','[["5a9d3f52630e56e7b148","c9bcebbf0865","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('d943adc300add948b274',1,'user_approval','test','waiting',1798000000.0,1798000000.0,0,0,1798001800.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["payer","end"],"children":{"payer@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_4975b3b58900840b","name":"pay","args":{},"request":"dc6f4e93ecb5","state":{},"terms":{"args":{},"by":"user","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}},"runs":1,"events":3,"window":[0]},"requests":{"dc6f4e93ecb5":{"kind":"approval","title":"Allow pay?","id":"dc6f4e93ecb5","by":"user","path":"user_approval@1/payer@1/call_4975b3b58900840b","tool":"pay","place":{"channel":"test","chat":"user"},"refs":["1"],"session":1,"opened":1798000000.0,"expires":1798001800.0}},"letters":1}','test:user','','','','button','');
INSERT INTO "conversations" VALUES('fc9f806564ffec4ec098',1,'question','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["count","end"],"children":{"count@1":{"kind":"function","answers":[],"asking":{"prompt":"How many?","question":"How many?","type":"integer","choices":[],"share_contact":false,"request":""}}}},"floor":"question@1/count@1","question":"How many?","asked":1798000000.0,"asked_after":1},"runs":1,"events":2,"window":[0]},"letters":1}','test:user','','','','answer','');
INSERT INTO "conversations" VALUES('eb03da442aaf4d6442da',1,'tool','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["desk","end"],"children":{"desk@1":{"kind":"workflow","arrivals":[{"input":"go","forks":[],"branch":"","node":"sign","number":1}],"visits":{"sign":1},"spent":[0,1],"children":{"sign@1":{"kind":"tool","call":{"id":"call_1c62f4cf5c82eb69","name":"sign","args":{},"request":"87d54d4cad1b","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"44d00b04c6d28f76"}}}}}}},"runs":1,"events":3,"window":[0]},"requests":{"87d54d4cad1b":{"kind":"approval","title":"Allow sign?","id":"87d54d4cad1b","path":"tool@1/desk@1/sign@1/call_1c62f4cf5c82eb69","tool":"sign","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2}','test:user','','','','staff','[["eb03da442aaf4d6442da","87d54d4cad1b","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('d253be4a13bc1de2aad4',1,'retry','test','waiting',1798000000.0,1798000000.0,0,0,1.79800000996416282656e+09,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["shaky","end"],"children":{"shaky@1":{"kind":"function","failures":1,"retry_at":1798000009.9641628}}},"wake_at":1798000009.9641628},"runs":1,"events":3,"window":[0]},"letters":1}','test:user','','','','retry','');
INSERT INTO "conversations" VALUES('3ad12e83d86c8adfad5c',1,'outage','test','waiting',1798000000.0,1798000000.0,0,0,1.7980000008948028088e+09,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["unlucky","end"],"children":{"unlucky@1":{"kind":"agent","instruction":"","spent":[0,1],"outage":{"since":1798000000.0,"failures":1,"next":1798000000.8948028}}}},"wake_at":1798000000.8948028},"runs":1,"events":3,"window":[0]},"letters":1}','test:user','','','','retry','');
INSERT INTO "conversations" VALUES('2aa091f0523492ec27c3',1,'graph','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["fan","end"],"children":{"fan@1":{"kind":"workflow","arrivals":[{"input":"go","forks":["1.0"],"branch":"graph.fan.left","node":"left","number":1},{"input":"go","forks":["1.1"],"branch":"graph.fan.right","node":"right","number":1}],"visits":{"left":1,"right":1},"edges":"e0d38107cb13d42c","spent":[0,2],"children":{"left@1":{"kind":"task","instruction":"","spent":[0,1],"listening":true},"right@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_b23a36cbb48b73cb","name":"pay","args":{},"request":"5492d5728ab5","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}}},"floor":"graph@1/fan@1/left@1","question":"Which colour?","asked_after":2},"runs":1,"forks":1,"events":7,"window":[0]},"requests":{"5492d5728ab5":{"kind":"approval","title":"Allow pay?","id":"5492d5728ab5","path":"graph@1/fan@1/right@1/call_b23a36cbb48b73cb","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":3}','test:user','','','','answer','[["2aa091f0523492ec27c3","5492d5728ab5","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('665dabbca7ba23ab6f75',1,'parallel','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["sides","end"],"children":{"sides@1":{"kind":"parallel","sides":["one","two","three"],"shared":{},"fork":1,"outputs":{},"children":{"one@1":{"kind":"task","instruction":"","spent":[0,1],"listening":true},"two@1":{"kind":"task","instruction":"","spent":[0,1],"question":{"kind":"model","message":"Which colour?","data":{"seconds":0.0,"signed":true}}},"three@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_fa62af232562871b","name":"pay","args":{},"request":"2cd0214ae221","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}}},"floor":"parallel@1/sides@1/one@1","question":"Which colour?","asked_after":1},"runs":1,"forks":1,"events":5,"window":[0]},"requests":{"2cd0214ae221":{"kind":"approval","title":"Allow pay?","id":"2cd0214ae221","path":"parallel@1/sides@1/three@1/call_fa62af232562871b","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":3}','test:user','','','','answer','[["665dabbca7ba23ab6f75","2cd0214ae221","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('1a519e94d10fd70f2522',1,'loop','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["laps","end"],"children":{"laps@1":{"kind":"loop","step":0,"order":["asker"],"children":{"asker@1":{"kind":"task","instruction":"","spent":[0,1],"listening":true}}}}},"floor":"loop@1/laps@1/asker@1","question":"Which colour?","asked_after":1},"runs":1,"events":2,"window":[0]},"letters":1}','test:user','','','','answer','');
INSERT INTO "conversations" VALUES('c4c1181528079c479586',1,'map','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["listed","end"],"children":{"listed@1":{"kind":"sequence","step":1,"order":["items","each"],"children":{"each@1":{"kind":"map","fork":1,"outputs":{},"children":{"confirm@1":{"kind":"function","answers":[],"asking":{"prompt":"Keep a?","question":"Keep a?","type":"boolean","choices":["Yes","No"],"share_contact":false,"request":"1650b16b7792"}},"confirm@2":{"kind":"function","answers":[],"asking":{"prompt":"Keep b?","question":"Keep b?","type":"boolean","choices":["Yes","No"],"share_contact":false}}}}},"output":["a","b"]}}},"floor":"map@1/listed@1/each@1/confirm@1","question":"Keep a?","asked":1798000000.0,"asked_after":2},"runs":1,"forks":1,"events":3,"window":[0]},"requests":{"1650b16b7792":{"kind":"choice","title":"Keep a?","id":"1650b16b7792","by":"user","path":"map@1/listed@1/each@1/confirm@1","choices":["Yes","No"],"place":{"channel":"test","chat":"user"},"refs":["1"],"session":1,"opened":1798000000.0}},"letters":1}','test:user','','','','answer','');
INSERT INTO "conversations" VALUES('c5bf854b959994042c9d',1,'conditional','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["rule","end"],"children":{"rule@1":{"kind":"choice","route":true,"children":{"asker@1":{"kind":"task","instruction":"","spent":[0,1],"listening":true}}}}},"floor":"conditional@1/rule@1/asker@1","question":"Which colour?","asked_after":2},"runs":1,"events":3,"window":[0]},"letters":1}','test:user','','','','answer','');
INSERT INTO "conversations" VALUES('49444349e5a5c0d798fa',1,'router','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["router","end"],"children":{"router@1":{"kind":"choice","spent":[0,1],"route":"x","children":{"x@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_3c69dc18ba8d3699","name":"pay","args":{},"request":"c39ad046469f","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}}}},"runs":1,"events":5,"window":[0]},"requests":{"c39ad046469f":{"kind":"approval","title":"Allow pay?","id":"c39ad046469f","path":"router@1/router@1/x@1/call_3c69dc18ba8d3699","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2}','test:user','','','','staff','[["49444349e5a5c0d798fa","c39ad046469f","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('020b066c2020e1580421',1,'sleep','test','waiting',1798000000.0,1798000000.0,0,0,1798000002.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"d810c50db556aacd0e5a4dd1","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"waits":{"sleep@1/night@1/recall@1":{"until":1798000005.0}},"frame":{"kind":"sequence","step":0,"order":["night","end"],"children":{"night@1":{"kind":"sequence","step":1,"order":["remember","recall"],"children":{"recall@1":{"kind":"function","attachments":[{"id":"d810c50db556aacd0e5a4dd1","name":"photo.png","media_type":"image/png","size":10}],"heard":true,"pauses":{"#1":{"trigger":"","until":1798000005.0}},"pausing":"#1"}},"output":{"id":"d810c50db556aacd0e5a4dd1","name":"photo.png","media_type":"image/png","size":10}}}},"temp":{"temp:lap":2}},"runs":1,"events":3,"window":[0],"spoke":true},"letters":1,"schedules":{"one":{"name":"remind","data":"Reminder","key":"one","due":1798000002.0}}}','test:user','','Ann','7','sleep','');
INSERT INTO "conversations" VALUES('ed45e2c1e38e699cc21f',1,'trigger','test','waiting',1798000000.0,1798000000.0,0,0,NULL,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"2728bb63478252de722c8f60","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"waits":{"trigger@1/collect@1":{"trigger":"paid"}},"frame":{"kind":"sequence","step":0,"order":["collect","end"],"children":{"collect@1":{"kind":"function","attachments":[{"id":"2728bb63478252de722c8f60","name":"photo.png","media_type":"image/png","size":10}],"heard":true,"pauses":{"paid#1":{"trigger":"paid","until":null}},"pausing":"paid#1"}}}},"runs":1,"events":2,"window":[0],"spoke":true},"letters":1}','test:user','','','','trigger','');
INSERT INTO "conversations" VALUES('3dbf487d6ea96e48d79c',1,'file','test','waiting',1798000000.0,1798000000.0,0,0,1798000002.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"a8cd93a7125787c89606b6aa","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"frame":{"kind":"sequence","step":0,"order":["kept","end"],"children":{"kept@1":{"kind":"sequence","step":1,"order":["remember","reread"],"children":{"reread@1":{"kind":"function","attachments":[{"id":"a8cd93a7125787c89606b6aa","name":"photo.png","media_type":"image/png","size":10}],"heard":true,"answers":[],"asking":{"prompt":"Ready?","question":"Ready?","type":"boolean","choices":["Yes","No"],"share_contact":false,"request":"ef57207341ba"}}},"output":{"id":"a8cd93a7125787c89606b6aa","name":"photo.png","media_type":"image/png","size":10}}}},"floor":"file@1/kept@1/reread@1","question":"Ready?","asked":1798000000.0,"asked_after":2,"temp":{"temp:lap":2}},"runs":1,"events":3,"window":[0],"spoke":true},"requests":{"ef57207341ba":{"kind":"choice","title":"Ready?","id":"ef57207341ba","by":"user","path":"file@1/kept@1/reread@1","choices":["Yes","No"],"place":{"channel":"test","chat":"user"},"refs":["1"],"session":1,"opened":1798000000.0}},"letters":1,"schedules":{"one":{"name":"remind","data":"Reminder","key":"one","due":1798000002.0}}}','test:user','','Ann','7','answer','');
INSERT INTO "conversations" VALUES('64a3eff6667ef389af9f',1,'read_back','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"d0d7f9d019a00ddb07de6970","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"heard_by":["read_back/hearer/finish_task"],"number":1,"frame":{"kind":"sequence","step":0,"order":["hearer","end"],"children":{"hearer@1":{"kind":"task","instruction":"","spent":[0,1],"read_back":{"values":["blue"],"asked":true},"calls":[{"id":"call_d465fdf61c773f96","name":"finish_task","args":{"result":"blue"}}],"text":""}}},"floor":"read_back@1/hearer@1","question":"I heard:\n\n- blue\n\nIs that right?","asked":1798000000.0,"asked_after":2},"runs":1,"events":4,"window":[0],"spoke":true},"requests":{"adabeb885bf1":{"kind":"suggestion","title":"Press a button, or type your answer.","id":"adabeb885bf1","by":"user","choices":["Yes","No"],"says":["Yes","No"],"place":{"channel":"test","chat":"user"},"refs":["2"],"session":1,"opened":1798000000.0,"expires":1798086400.0}},"letters":2}','test:user','','','','answer','');
INSERT INTO "conversations" VALUES('3b6a06a8b47606dadcfd',1,'transfer','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"bbdcb57b65eb3f33de84bc3f","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"frame":{"kind":"sequence","step":0,"order":["front","end"],"children":{"front@1":{"kind":"agent","instruction":"","spent":[0,2],"visits":{"payer":1},"holder":"payer@1","children":{"payer@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_7af815f6866b7f23","name":"pay","args":{},"request":"6be5ea159430","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}}}},"runs":1,"events":7,"window":[0],"spoke":true},"requests":{"6be5ea159430":{"kind":"approval","title":"Allow pay?","id":"6be5ea159430","path":"transfer@1/front@1/payer@1/call_7af815f6866b7f23","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2}','test:user','','','','staff','[["3b6a06a8b47606dadcfd","6be5ea159430","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('2b5971385e5d2bd44029',1,'agent_tool','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"11534e1828d3e4965778326a","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"frame":{"kind":"sequence","step":0,"order":["boss","end"],"children":{"boss@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_c8c557b45a2f0344","name":"payer","args":{"request":"Pay."},"checked":true,"schema":"6fc7aa0844631991","input":{"request":"Pay."},"visit":"payer@1","fork":1}],"text":"","visits":{"payer":1},"children":{"payer@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_90ea1b4c66e2fa2c","name":"pay","args":{},"request":"c50c95c84887","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}}}},"runs":1,"forks":1,"events":6,"window":[0],"spoke":true},"requests":{"c50c95c84887":{"kind":"approval","title":"Allow pay?","id":"c50c95c84887","path":"agent_tool@1/boss@1/payer@1/call_90ea1b4c66e2fa2c","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2}','test:user','','','','staff','[["2b5971385e5d2bd44029","c50c95c84887","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('9f38a34c8c206049312b',1,'run_node','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"cae8c5711e24667cb05c12ff","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"frame":{"kind":"sequence","step":0,"order":["gather","end"],"children":{"gather@1":{"kind":"function","attachments":[{"id":"cae8c5711e24667cb05c12ff","name":"photo.png","media_type":"image/png","size":10}],"heard":true,"spent":[0,3],"runs":{"asker#1":{"given":"7376b2cbfa0ad26e","input":null,"number":1,"side":0},"payer#1":{"given":"7376b2cbfa0ad26e","input":null,"number":1,"side":1},"items#1":{"given":"7376b2cbfa0ad26e","number":1,"side":2,"output":["a","b"],"exit_loop":false,"change":0}},"changes":[],"state":{},"fork":1,"visits":{"asker":1,"payer":1,"items":1},"children":{"asker@1":{"kind":"task","instruction":"","spent":[0,1],"listening":true},"payer@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_63da195908c289a1","name":"pay","args":{},"request":"5894f2a2c894","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}}},"floor":"run_node@1/gather@1/asker@1","question":"Which colour?","asked_after":2},"runs":1,"forks":1,"events":8,"window":[0],"spoke":true},"requests":{"5894f2a2c894":{"kind":"approval","title":"Allow pay?","id":"5894f2a2c894","path":"run_node@1/gather@1/payer@1/call_63da195908c289a1","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":3}','test:user','','','','answer','[["9f38a34c8c206049312b","5894f2a2c894","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('4083e3a89c5ea489df43',1,'request_input','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"cbb769080ea4dbe5904ad550","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"frame":{"kind":"sequence","step":0,"order":["survey","end"],"children":{"survey@1":{"kind":"function","attachments":[{"id":"cbb769080ea4dbe5904ad550","name":"photo.png","media_type":"image/png","size":10}],"heard":true,"output":null,"route":null,"requests":[{"id":"colour","message":"Which colour?","payload":"","schema":{}},{"id":"sure","message":"Sure?","payload":"","schema":{"type":"boolean"}}],"answers":[],"said":{},"applied":{},"asking":{"prompt":"Which colour?","question":"Which colour?","type":"string","choices":[],"share_contact":false,"request":""}}}},"floor":"request_input@1/survey@1","question":"Which colour?","asked":1798000000.0,"asked_after":1},"runs":1,"events":2,"window":[0],"spoke":true},"letters":1}','test:user','','','','answer','');
INSERT INTO "conversations" VALUES('d8e0e7e9f574a6a20168',1,'mcp','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"bc6bdc96e501a97864c58c85","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"frame":{"kind":"sequence","step":0,"order":["buyer","end"],"children":{"buyer@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_d7cf0c89fc0bcd63","name":"sell","args":{"item":"tea"},"toolset":"shop","own_name":"sell","request":"956ce4d16ec1","state":{},"terms":{"args":{"item":"tea"},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"9715189e5fe12668"}],"text":""}}}},"runs":1,"events":4,"window":[0],"spoke":true},"requests":{"956ce4d16ec1":{"kind":"approval","title":"Allow sell?","id":"956ce4d16ec1","path":"mcp@1/buyer@1/call_d7cf0c89fc0bcd63","tool":"sell","fields":[["item","tea"]],"about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2}','test:user','','','','staff','[["d8e0e7e9f574a6a20168","956ce4d16ec1","approval",false,1798000000.0]]');
CREATE TABLE ended_sessions (
    conversation TEXT NOT NULL,
    session INTEGER NOT NULL,
    bot TEXT NOT NULL,
    channel TEXT NOT NULL,
    status TEXT NOT NULL,
    started REAL NOT NULL,
    updated REAL NOT NULL, person TEXT NOT NULL DEFAULT '', alias TEXT NOT NULL DEFAULT '', name TEXT NOT NULL DEFAULT '', reference TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (conversation, session)
) WITHOUT ROWID;
CREATE TABLE events (
    conversation TEXT NOT NULL,
    session INTEGER NOT NULL,
    position INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, session, position)
);
INSERT INTO "events" VALUES('23a7a649ea1e26429796',1,1,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"model","time":1798000000.0,"author":"asker","path":"task@1/asker@1","message":"Which colour?","data":{"seconds":0.0}}]');
INSERT INTO "events" VALUES('5a9d3f52630e56e7b148',1,3,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"model","time":1798000000.0,"author":"payer","path":"approval@1/payer@1","data":{"seconds":0.0,"calls":[{"id":"call_59599ebeaed60332","name":"pay","args":{}}]}},{"kind":"notice","time":1798000000.0,"author":"","path":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"payer","path":"approval@1/payer@1","data":{"id":"c9bcebbf0865","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('d943adc300add948b274',1,2,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"model","time":1798000000.0,"author":"payer","path":"user_approval@1/payer@1","data":{"seconds":0.0,"calls":[{"id":"call_4975b3b58900840b","name":"pay","args":{}}]}},{"kind":"request","time":1798000000.0,"data":{"id":"dc6f4e93ecb5","kind":"approval","by":"user","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('fc9f806564ffec4ec098',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('fc9f806564ffec4ec098',1,1,'[{"kind":"node","time":1798000000.0,"run":1,"author":"count","path":"question@1/count@1","message":"How many?","data":{"share_contact":false}}]');
INSERT INTO "events" VALUES('eb03da442aaf4d6442da',1,2,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"notice","time":1798000000.0,"author":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"sign","path":"tool@1/desk@1/sign@1","data":{"id":"87d54d4cad1b","kind":"approval","by":"staff","title":"Allow sign?","tool":"sign","args":{}}}]');
INSERT INTO "events" VALUES('d253be4a13bc1de2aad4',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('d253be4a13bc1de2aad4',1,2,'[{"kind":"node","time":1798000000.0,"run":1,"author":"shaky","path":"retry@1/shaky@1","data":{"retrying":"ConnectionError","text":""}},{"kind":"notice","time":1798000000.0,"author":"","path":"","message":"I''m having technical trouble. I have your message and will answer as soon as I can."}]');
INSERT INTO "events" VALUES('3ad12e83d86c8adfad5c',1,2,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"node","time":1798000000.0,"author":"unlucky","path":"outage@1/unlucky@1","data":{"retrying":"ModelUnavailable","text":"A scripted outage."}},{"kind":"notice","time":1798000000.0,"author":"","path":"","message":"I''m having technical trouble. I have your message and will answer as soon as I can."}]');
INSERT INTO "events" VALUES('2aa091f0523492ec27c3',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('2aa091f0523492ec27c3',1,6,'[{"kind":"input","time":1798000000.0,"run":1,"author":"left","path":"graph@1/fan@1/left@1","branch":"graph.fan.left","forks":["1.0"],"data":{"text":"go","role":"user"}},{"kind":"model","time":1798000000.0,"message":"Which colour?","data":{"seconds":0.0,"signed":true}},{"kind":"input","time":1798000000.0,"author":"right","path":"graph@1/fan@1/right@1","branch":"graph.fan.right","forks":["1.1"],"data":{"text":"go","role":"user"}},{"kind":"model","time":1798000000.0,"data":{"seconds":0.0,"calls":[{"id":"call_b23a36cbb48b73cb","name":"pay","args":{}}]}},{"kind":"notice","time":1798000000.0,"author":"","path":"","branch":"","forks":[],"message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"right","path":"graph@1/fan@1/right@1","branch":"graph.fan.right","forks":["1.1"],"data":{"id":"5492d5728ab5","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('665dabbca7ba23ab6f75',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('665dabbca7ba23ab6f75',1,4,'[{"kind":"model","time":1798000000.0,"run":1,"author":"one","path":"parallel@1/sides@1/one@1","branch":"parallel.sides.one","forks":["1.0"],"message":"Which colour?","data":{"seconds":0.0,"signed":true}},{"kind":"model","time":1798000000.0,"author":"three","path":"parallel@1/sides@1/three@1","branch":"parallel.sides.three","forks":["1.2"],"data":{"seconds":0.0,"calls":[{"id":"call_fa62af232562871b","name":"pay","args":{}}]}},{"kind":"notice","time":1798000000.0,"author":"","path":"","branch":"","forks":[],"message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"three","path":"parallel@1/sides@1/three@1","branch":"parallel.sides.three","forks":["1.2"],"data":{"id":"2cd0214ae221","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('1a519e94d10fd70f2522',1,1,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"model","time":1798000000.0,"author":"asker","path":"loop@1/laps@1/asker@1","message":"Which colour?","data":{"seconds":0.0}}]');
INSERT INTO "events" VALUES('c4c1181528079c479586',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('c4c1181528079c479586',1,2,'[{"kind":"node","time":1798000000.0,"run":1,"author":"items","path":"map@1/listed@1/items@1","output":["a","b"]},{"kind":"request","time":1798000000.0,"author":"confirm","path":"map@1/listed@1/each@1/confirm@1","branch":"map.listed.each.1","forks":["1.0"],"data":{"id":"1650b16b7792","kind":"choice","by":"user","title":"Keep a?","choices":["Yes","No"]}}]');
INSERT INTO "events" VALUES('c5bf854b959994042c9d',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('c5bf854b959994042c9d',1,2,'[{"kind":"node","time":1798000000.0,"run":1,"author":"rule","path":"conditional@1/rule@1","route":true},{"kind":"model","time":1798000000.0,"author":"asker","path":"conditional@1/rule@1/asker@1","message":"Which colour?","data":{"seconds":0.0}}]');
INSERT INTO "events" VALUES('49444349e5a5c0d798fa',1,4,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"node","time":1798000000.0,"author":"router","path":"router@1/router@1","route":"x","data":{"seconds":0.0}},{"kind":"model","time":1798000000.0,"author":"x","path":"router@1/router@1/x@1","data":{"seconds":0.0,"calls":[{"id":"call_3c69dc18ba8d3699","name":"pay","args":{}}]}},{"kind":"notice","time":1798000000.0,"author":"","path":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"x","path":"router@1/router@1/x@1","data":{"id":"c39ad046469f","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('020b066c2020e1580421',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"d810c50db556aacd0e5a4dd1","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('020b066c2020e1580421',1,2,'[{"kind":"node","time":1798000000.0,"run":1,"author":"remember","path":"sleep@1/night@1/remember@1","output":{"id":"d810c50db556aacd0e5a4dd1","name":"photo.png","media_type":"image/png","size":10},"state":{"user:colour":"blue","app:count":1}},{"kind":"notice","time":1798000000.0,"author":"","path":"","message":"I''m waiting until 2026-12-23 04:26 UTC, and will carry on then."}]');
INSERT INTO "events" VALUES('ed45e2c1e38e699cc21f',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"2728bb63478252de722c8f60","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('ed45e2c1e38e699cc21f',1,1,'[{"kind":"notice","time":1798000000.0,"run":1,"message":"I''m waiting to hear from another system (paid), and will write when I do."}]');
INSERT INTO "events" VALUES('3dbf487d6ea96e48d79c',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"a8cd93a7125787c89606b6aa","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('3dbf487d6ea96e48d79c',1,2,'[{"kind":"node","time":1798000000.0,"run":1,"author":"remember","path":"file@1/kept@1/remember@1","output":{"id":"a8cd93a7125787c89606b6aa","name":"photo.png","media_type":"image/png","size":10},"state":{"user:colour":"blue","app:count":1}},{"kind":"request","time":1798000000.0,"author":"reread","path":"file@1/kept@1/reread@1","data":{"id":"ef57207341ba","kind":"choice","by":"user","title":"Ready?","choices":["Yes","No"]}}]');
INSERT INTO "events" VALUES('64a3eff6667ef389af9f',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"d0d7f9d019a00ddb07de6970","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('64a3eff6667ef389af9f',1,3,'[{"kind":"model","time":1798000000.0,"run":1,"author":"hearer","path":"read_back@1/hearer@1","data":{"seconds":0.001,"calls":[{"id":"call_d465fdf61c773f96","name":"finish_task","args":{"result":"blue"}}]}},{"kind":"notice","time":1798000000.0,"message":"I heard:\n\n- blue\n\nIs that right?","data":{"choices":["Yes","No"]}},{"kind":"request","time":1798000000.0,"author":"","path":"","data":{"id":"adabeb885bf1","kind":"suggestion","by":"user","title":"Press a button, or type your answer."}}]');
INSERT INTO "events" VALUES('3b6a06a8b47606dadcfd',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"bbdcb57b65eb3f33de84bc3f","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('3b6a06a8b47606dadcfd',1,1,'[{"kind":"model","time":1798000000.0,"run":1,"author":"front","path":"transfer@1/front@1","data":{"seconds":0.001,"calls":[{"id":"call_c2c3f1e14c22fd3e","name":"transfer_to_agent","args":{"agent_name":"payer"}}]}}]');
INSERT INTO "events" VALUES('3b6a06a8b47606dadcfd',1,2,'[{"kind":"tool","time":1798000000.0,"run":1,"author":"front","path":"transfer@1/front@1","data":{"call":"call_c2c3f1e14c22fd3e","tool":"transfer_to_agent","response":{"output":"payer has the conversation."}}}]');
INSERT INTO "events" VALUES('3b6a06a8b47606dadcfd',1,6,'[{"kind":"node","time":1798000000.0,"run":1,"author":"front","path":"transfer@1/front@1","route":"payer"},{"kind":"model","time":1798000000.0,"author":"payer","path":"transfer@1/front@1/payer@1","data":{"seconds":0.0,"calls":[{"id":"call_7af815f6866b7f23","name":"pay","args":{}}]}},{"kind":"notice","time":1798000000.0,"author":"","path":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"payer","path":"transfer@1/front@1/payer@1","data":{"id":"6be5ea159430","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('2b5971385e5d2bd44029',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"11534e1828d3e4965778326a","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('2b5971385e5d2bd44029',1,5,'[{"kind":"model","time":1798000000.0,"run":1,"author":"boss","path":"agent_tool@1/boss@1","data":{"seconds":0.001,"calls":[{"id":"call_c8c557b45a2f0344","name":"payer","args":{"request":"Pay."}}]}},{"kind":"input","time":1798000000.0,"author":"payer","path":"agent_tool@1/boss@1/payer@1","forks":["call1"],"data":{"text":"Your input:\nPay.","files":[{"id":"11534e1828d3e4965778326a","name":"photo.png","media_type":"image/png","size":10}]}},{"kind":"model","time":1798000000.0,"data":{"seconds":0.0,"calls":[{"id":"call_90ea1b4c66e2fa2c","name":"pay","args":{}}]}},{"kind":"notice","time":1798000000.0,"author":"","path":"","forks":[],"message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"payer","path":"agent_tool@1/boss@1/payer@1","forks":["call1"],"data":{"id":"c50c95c84887","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('9f38a34c8c206049312b',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"cae8c5711e24667cb05c12ff","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('9f38a34c8c206049312b',1,7,'[{"kind":"input","time":1798000000.0,"run":1,"author":"asker","path":"run_node@1/gather@1/asker@1","branch":"run_node.gather.asker","forks":["1.0"],"data":{"text":"Carry out your instruction now."}},{"kind":"model","time":1798000000.0,"message":"Which colour?","data":{"seconds":0.0}},{"kind":"input","time":1798000000.0,"author":"payer","path":"run_node@1/gather@1/payer@1","branch":"run_node.gather.payer","forks":["1.1"],"data":{"text":"Carry out your instruction now."}},{"kind":"model","time":1798000000.0,"data":{"seconds":0.0,"calls":[{"id":"call_63da195908c289a1","name":"pay","args":{}}]}},{"kind":"notice","time":1798000000.0,"author":"","path":"","branch":"","forks":[],"message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"payer","path":"run_node@1/gather@1/payer@1","branch":"run_node.gather.payer","forks":["1.1"],"data":{"id":"5894f2a2c894","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}},{"kind":"node","time":1798000000.0,"author":"items","path":"run_node@1/gather@1/items@1","branch":"run_node.gather.items","forks":["1.2"],"output":["a","b"]}]');
INSERT INTO "events" VALUES('4083e3a89c5ea489df43',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"cbb769080ea4dbe5904ad550","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('4083e3a89c5ea489df43',1,1,'[{"kind":"node","time":1798000000.0,"run":1,"author":"survey","path":"request_input@1/survey@1","message":"Which colour?","data":{"share_contact":false}}]');
INSERT INTO "events" VALUES('d8e0e7e9f574a6a20168',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"bc6bdc96e501a97864c58c85","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('d8e0e7e9f574a6a20168',1,1,'[{"kind":"model","time":1798000000.0,"run":1,"author":"buyer","path":"mcp@1/buyer@1","data":{"seconds":0.0,"calls":[{"id":"call_d7cf0c89fc0bcd63","name":"sell","args":{"item":"tea"}}]}}]');
INSERT INTO "events" VALUES('d8e0e7e9f574a6a20168',1,3,'[{"kind":"notice","time":1798000000.0,"run":1,"message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","time":1798000000.0,"author":"buyer","path":"mcp@1/buyer@1","data":{"id":"956ce4d16ec1","kind":"approval","by":"staff","title":"Allow sell?","tool":"sell","args":{"item":"tea"}}}]');
CREATE TABLE figures (
    at INTEGER NOT NULL,
    id INTEGER NOT NULL,
    bot TEXT NOT NULL,
    channel TEXT NOT NULL,
    what TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL,
    actor TEXT NOT NULL,
    amount INTEGER NOT NULL,
    PRIMARY KEY (at, id)
) WITHOUT ROWID;
INSERT INTO "figures" VALUES(1798000000,12621660806472,'file','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,14531604016626,'conditional','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,15372919828428,'request_input','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,16945401621147,'transfer','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,20586331828271,'retry','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,24927807513543,'agent_tool','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,35021415078062,'run_node','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,38100801349671,'map','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,38622320279899,'outage','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,56113162209413,'question','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,64606611665706,'tool','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,73322754435092,'sleep','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,76301740351301,'loop','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,77100006605039,'approval','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,78665662914465,'read_back','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,106306233390669,'router','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,115088342585687,'user_approval','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,122659158076290,'parallel','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,124804658010845,'trigger','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,130074709310349,'graph','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,132294828312458,'mcp','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,136862791847427,'task','test','conversations','','','',1);
CREATE TABLE files (
    conversation TEXT NOT NULL,
    id TEXT NOT NULL,
    number INTEGER NOT NULL,
    session INTEGER NOT NULL,
    position INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (conversation, id, number)
);
INSERT INTO "files" VALUES('020b066c2020e1580421','d810c50db556aacd0e5a4dd1',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('ed45e2c1e38e699cc21f','2728bb63478252de722c8f60',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('3dbf487d6ea96e48d79c','a8cd93a7125787c89606b6aa',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('64a3eff6667ef389af9f','d0d7f9d019a00ddb07de6970',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('3b6a06a8b47606dadcfd','bbdcb57b65eb3f33de84bc3f',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('2b5971385e5d2bd44029','11534e1828d3e4965778326a',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('9f38a34c8c206049312b','cae8c5711e24667cb05c12ff',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('4083e3a89c5ea489df43','cbb769080ea4dbe5904ad550',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('d8e0e7e9f574a6a20168','bc6bdc96e501a97864c58c85',0,1,0,X'89504E470D0A1A0AFF00');
CREATE TABLE inbox (
    number INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    conversation TEXT NOT NULL,
    at REAL NOT NULL,
    body TEXT NOT NULL
);
CREATE TABLE labels (
    label TEXT NOT NULL,
    conversation TEXT NOT NULL,
    session INTEGER NOT NULL,
    PRIMARY KEY (label, conversation, session)
) WITHOUT ROWID;
INSERT INTO "labels" VALUES('reference:7','020b066c2020e1580421',0);
INSERT INTO "labels" VALUES('account:user test','020b066c2020e1580421',1);
INSERT INTO "labels" VALUES('word:7','020b066c2020e1580421',1);
INSERT INTO "labels" VALUES('word:ann','020b066c2020e1580421',1);
INSERT INTO "labels" VALUES('account:user test','1a519e94d10fd70f2522',1);
INSERT INTO "labels" VALUES('account:user test','23a7a649ea1e26429796',1);
INSERT INTO "labels" VALUES('account:user test','2aa091f0523492ec27c3',1);
INSERT INTO "labels" VALUES('account:user test','2b5971385e5d2bd44029',1);
INSERT INTO "labels" VALUES('account:user test','3ad12e83d86c8adfad5c',1);
INSERT INTO "labels" VALUES('account:user test','3b6a06a8b47606dadcfd',1);
INSERT INTO "labels" VALUES('reference:7','3dbf487d6ea96e48d79c',0);
INSERT INTO "labels" VALUES('account:user test','3dbf487d6ea96e48d79c',1);
INSERT INTO "labels" VALUES('word:7','3dbf487d6ea96e48d79c',1);
INSERT INTO "labels" VALUES('word:ann','3dbf487d6ea96e48d79c',1);
INSERT INTO "labels" VALUES('account:user test','4083e3a89c5ea489df43',1);
INSERT INTO "labels" VALUES('account:user test','49444349e5a5c0d798fa',1);
INSERT INTO "labels" VALUES('account:user test','5a9d3f52630e56e7b148',1);
INSERT INTO "labels" VALUES('account:user test','64a3eff6667ef389af9f',1);
INSERT INTO "labels" VALUES('account:user test','665dabbca7ba23ab6f75',1);
INSERT INTO "labels" VALUES('account:user test','9f38a34c8c206049312b',1);
INSERT INTO "labels" VALUES('account:user test','c4c1181528079c479586',1);
INSERT INTO "labels" VALUES('account:user test','c5bf854b959994042c9d',1);
INSERT INTO "labels" VALUES('account:user test','d253be4a13bc1de2aad4',1);
INSERT INTO "labels" VALUES('account:user test','d8e0e7e9f574a6a20168',1);
INSERT INTO "labels" VALUES('account:user test','d943adc300add948b274',1);
INSERT INTO "labels" VALUES('account:user test','eb03da442aaf4d6442da',1);
INSERT INTO "labels" VALUES('account:user test','ed45e2c1e38e699cc21f',1);
INSERT INTO "labels" VALUES('account:user test','fc9f806564ffec4ec098',1);
CREATE TABLE links (
    key TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    session INTEGER NOT NULL,
    body TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "links" VALUES('10b7445b83c8f2e0f93efcd3ef8e02c3','d943adc300add948b274',1,'{"place":{"channel":"test","chat":"user"},"ref":"1","request":"dc6f4e93ecb5","at":1798000000.0}');
INSERT INTO "links" VALUES('44d3a5319ed0e89f17a0bf5ba5ad8ebd','5a9d3f52630e56e7b148',1,'{"place":{"channel":"test","chat":"staff"},"ref":"2","request":"c9bcebbf0865","at":1798000000.0}');
INSERT INTO "links" VALUES('4b9c16d4048b3567efacfced93fcc117','64a3eff6667ef389af9f',1,'{"place":{"channel":"test","chat":"user"},"ref":"2","request":"adabeb885bf1","at":1798000000.0}');
CREATE TABLE outbox (
    conversation TEXT NOT NULL,
    number INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, number)
) WITHOUT ROWID;
CREATE TABLE seen (key TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;
INSERT INTO "seen" VALUES('05db74c4de72188576f973b7d50d4006',1798000000.0);
INSERT INTO "seen" VALUES('0e1975ef84441f6468c4c37658db04f1',1798000000.0);
INSERT INTO "seen" VALUES('2074f6d0c911cd0c58a73e6092dcb75d',1798000000.0);
INSERT INTO "seen" VALUES('29a059bf455c8296e22dcd15f1b390f0',1798000000.0);
INSERT INTO "seen" VALUES('31a85a487b6ffb03c1c812d4ef70a429',1798000000.0);
INSERT INTO "seen" VALUES('41398ebae115e5ba2e9efc5a89749a76',1798000000.0);
INSERT INTO "seen" VALUES('487bf3ecccb0035a26506f07689a59dd',1798000000.0);
INSERT INTO "seen" VALUES('617c6077daf357a8db9b411cf33b9a83',1798000000.0);
INSERT INTO "seen" VALUES('6690bf32b1221dd2e7f12efa15334015',1798000000.0);
INSERT INTO "seen" VALUES('6f073f4a50bb160abc5644737702988c',1798000000.0);
INSERT INTO "seen" VALUES('7950784744eb9e1170b151dbe7512d62',1798000000.0);
INSERT INTO "seen" VALUES('7f1e040695c2424b7d9126ae53ed39ad',1798000000.0);
INSERT INTO "seen" VALUES('92e594720597030f5caf56e366f2c791',1798000000.0);
INSERT INTO "seen" VALUES('99756af199f4d7641252adc20a807c66',1798000000.0);
INSERT INTO "seen" VALUES('9da88a9ccb8b47535cbfb0b919ea0adf',1798000000.0);
INSERT INTO "seen" VALUES('b13efc51e74cec9a2f71ef66e887c6a4',1798000000.0);
INSERT INTO "seen" VALUES('b4d29aab8cb4df9c2faeb9546d2b539f',1798000000.0);
INSERT INTO "seen" VALUES('b7fd98f18395c5b5e97d0bd6b22934e1',1798000000.0);
INSERT INTO "seen" VALUES('bbb4f2880f1e6f0a9e0c3f392968a03f',1798000000.0);
INSERT INTO "seen" VALUES('cb89f8c859bf1c544dd89ff9d11ad672',1798000000.0);
INSERT INTO "seen" VALUES('dae29230065e24db80947da35573b16f',1798000000.0);
INSERT INTO "seen" VALUES('e3dd9ea1e870d45e1357237f1c70f85c',1798000000.0);
CREATE TABLE shared (
    id TEXT PRIMARY KEY,
    prefix TEXT NOT NULL,
    person TEXT NOT NULL,
    updated REAL NOT NULL,
    body TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "shared" VALUES('App:06f0a08c7e9c4c52e260','020b','',1798000000.0,'{"state":{"app:count":1}}');
INSERT INTO "shared" VALUES('App:55ffcb5434cabeed5512','3dbf','',1798000000.0,'{"state":{"app:count":1}}');
INSERT INTO "shared" VALUES('Person:2d2e608209b95da1ab65','3dbf','test:user',1798000000.0,'{"state":{"user:colour":"blue"},"identity":{"name":"Ann","reference":"7"}}');
INSERT INTO "shared" VALUES('Person:7819bca83be059d3979c','020b','test:user',1798000000.0,'{"state":{"user:colour":"blue"},"identity":{"name":"Ann","reference":"7"}}');
CREATE INDEX conversations_due ON conversations (due) WHERE due IS NOT NULL;
CREATE INDEX conversations_updated ON conversations (updated);
CREATE INDEX conversations_asking ON conversations (started, requests) WHERE requests > 0;
CREATE INDEX ended_sessions_updated ON ended_sessions (updated);
CREATE INDEX seen_at ON seen (at);
CREATE INDEX inbox_conversation ON inbox (conversation);
CREATE TRIGGER inbox_seen AFTER INSERT ON inbox
BEGIN
    INSERT OR IGNORE INTO seen VALUES (new.key, new.at);
END;
CREATE INDEX links_conversation ON links (conversation);
CREATE INDEX conversations_person ON conversations (person);
CREATE INDEX shared_person ON shared (person, prefix);
CREATE INDEX labels_conversation ON labels (conversation, session, label);
CREATE VIEW sessions AS
SELECT id AS conversation, session, bot, channel, status, started, updated,
    person, alias, name, reference, waits,
    status = 'failed' OR EXISTS (
        SELECT 1 FROM labels AS l
        WHERE label = 'failed' AND l.conversation = c.id AND l.session = c.session
    ) AS failed
FROM conversations AS c WHERE started > 0 AND channel != ''
UNION ALL
SELECT conversation, session, bot, channel, status, started, updated,
    person, alias, name, reference, CAST('nothing' AS TEXT),
    status = 'failed' OR EXISTS (
        SELECT 1 FROM labels AS l
        WHERE label = 'failed' AND l.conversation = e.conversation AND l.session = e.session
    )
FROM ended_sessions AS e;
COMMIT;
PRAGMA application_id = 1651471475;
PRAGMA user_version = 2;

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
INSERT INTO "conversations" VALUES('5a9d3f52630e56e7b148',1,'approval','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["payer","end"],"children":{"payer@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_18257c2be487e43d","name":"pay","args":{},"request":"96d4f4093017","state":{},"terms":{"args":{},"by":"staff","quorum":2,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}},"runs":1,"events":4,"window":[0]},"requests":{"96d4f4093017":{"kind":"approval","title":"Allow pay?","id":"96d4f4093017","path":"approval@1/payer@1/call_18257c2be487e43d","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"quorum":2,"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2}','test:user','','','','staff','[["5a9d3f52630e56e7b148","96d4f4093017","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('d943adc300add948b274',1,'user_approval','test','waiting',1798000000.0,1798000000.0,0,0,1798001800.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["payer","end"],"children":{"payer@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_7a97f93319068d2a","name":"pay","args":{},"request":"3748b66b003a","state":{},"terms":{"args":{},"by":"user","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}},"runs":1,"events":3,"window":[0]},"requests":{"3748b66b003a":{"kind":"approval","title":"Allow pay?","id":"3748b66b003a","by":"user","path":"user_approval@1/payer@1/call_7a97f93319068d2a","tool":"pay","place":{"channel":"test","chat":"user"},"refs":["1"],"session":1,"opened":1798000000.0,"expires":1798001800.0}},"letters":1}','test:user','','','','button','');
INSERT INTO "conversations" VALUES('fc9f806564ffec4ec098',1,'question','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["count","end"],"children":{"count@1":{"kind":"function","answers":[],"asking":{"prompt":"How many?","question":"How many?","type":"integer","choices":[],"share_contact":false,"request":""}}}},"floor":"question@1/count@1","question":"How many?","asked":1798000000.0,"asked_after":1},"runs":1,"events":2,"window":[0]},"letters":1}','test:user','','','','answer','');
INSERT INTO "conversations" VALUES('eb03da442aaf4d6442da',1,'tool','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["desk","end"],"children":{"desk@1":{"kind":"workflow","arrivals":[{"input":"go","forks":[],"branch":"","node":"sign","number":1}],"visits":{"sign":1},"spent":[0,1],"children":{"sign@1":{"kind":"tool","call":{"id":"call_501ea30e4024f213","name":"sign","args":{},"request":"945ef0c063fa","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"44d00b04c6d28f76"}}}}}}},"runs":1,"events":3,"window":[0]},"requests":{"945ef0c063fa":{"kind":"approval","title":"Allow sign?","id":"945ef0c063fa","path":"tool@1/desk@1/sign@1/call_501ea30e4024f213","tool":"sign","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2}','test:user','','','','staff','[["eb03da442aaf4d6442da","945ef0c063fa","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('d253be4a13bc1de2aad4',1,'retry','test','waiting',1798000000.0,1798000000.0,0,0,1.79800000830323863029e+09,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["shaky","end"],"children":{"shaky@1":{"kind":"function","failures":1,"retry_at":1798000008.3032386}}},"wake_at":1798000008.3032386},"runs":1,"events":3,"window":[0]},"letters":1}','test:user','','','','retry','');
INSERT INTO "conversations" VALUES('3ad12e83d86c8adfad5c',1,'outage','test','waiting',1798000000.0,1798000000.0,0,0,1.79800000091963911056e+09,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["unlucky","end"],"children":{"unlucky@1":{"kind":"agent","instruction":"","spent":[0,1],"outage":{"since":1798000000.0,"failures":1,"next":1798000000.919639}}}},"wake_at":1798000000.919639},"runs":1,"events":3,"window":[0]},"letters":1}','test:user','','','','retry','');
INSERT INTO "conversations" VALUES('2aa091f0523492ec27c3',1,'graph','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["fan","end"],"children":{"fan@1":{"kind":"workflow","arrivals":[{"input":"go","forks":["1.0"],"branch":"graph.fan.left","node":"left","number":1},{"input":"go","forks":["1.1"],"branch":"graph.fan.right","node":"right","number":1}],"visits":{"left":1,"right":1},"edges":"e0d38107cb13d42c","spent":[0,2],"children":{"left@1":{"kind":"task","instruction":"","spent":[0,1],"listening":true},"right@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_c3110a41afa84725","name":"pay","args":{},"request":"62d7d0cf0cf2","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}}},"floor":"graph@1/fan@1/left@1","question":"Which colour?","asked_after":2},"runs":1,"forks":1,"events":7,"window":[0]},"requests":{"62d7d0cf0cf2":{"kind":"approval","title":"Allow pay?","id":"62d7d0cf0cf2","path":"graph@1/fan@1/right@1/call_c3110a41afa84725","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":3}','test:user','','','','answer','[["2aa091f0523492ec27c3","62d7d0cf0cf2","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('665dabbca7ba23ab6f75',1,'parallel','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["sides","end"],"children":{"sides@1":{"kind":"parallel","sides":["one","two","three"],"shared":{},"fork":1,"outputs":{},"children":{"one@1":{"kind":"task","instruction":"","spent":[0,1],"listening":true},"two@1":{"kind":"task","instruction":"","spent":[0,1],"question":{"kind":"model","message":"Which colour?","data":{"seconds":0.0,"signed":true}}},"three@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_bd801d3ea71f01e9","name":"pay","args":{},"request":"e49afef0d4b2","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}}},"floor":"parallel@1/sides@1/one@1","question":"Which colour?","asked_after":1},"runs":1,"forks":1,"events":5,"window":[0]},"requests":{"e49afef0d4b2":{"kind":"approval","title":"Allow pay?","id":"e49afef0d4b2","path":"parallel@1/sides@1/three@1/call_bd801d3ea71f01e9","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":3}','test:user','','','','answer','[["665dabbca7ba23ab6f75","e49afef0d4b2","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('1a519e94d10fd70f2522',1,'loop','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["laps","end"],"children":{"laps@1":{"kind":"loop","step":0,"order":["asker"],"children":{"asker@1":{"kind":"task","instruction":"","spent":[0,1],"listening":true}}}}},"floor":"loop@1/laps@1/asker@1","question":"Which colour?","asked_after":1},"runs":1,"events":2,"window":[0]},"letters":1}','test:user','','','','answer','');
INSERT INTO "conversations" VALUES('c4c1181528079c479586',1,'map','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["listed","end"],"children":{"listed@1":{"kind":"sequence","step":1,"order":["items","each"],"children":{"each@1":{"kind":"map","fork":1,"outputs":{},"children":{"confirm@1":{"kind":"function","answers":[],"asking":{"prompt":"Keep a?","question":"Keep a?","type":"boolean","choices":["Yes","No"],"share_contact":false,"request":"7f4ce4cfc35e"}},"confirm@2":{"kind":"function","answers":[],"asking":{"prompt":"Keep b?","question":"Keep b?","type":"boolean","choices":["Yes","No"],"share_contact":false}}}}},"output":["a","b"]}}},"floor":"map@1/listed@1/each@1/confirm@1","question":"Keep a?","asked":1798000000.0,"asked_after":2},"runs":1,"forks":1,"events":3,"window":[0]},"requests":{"7f4ce4cfc35e":{"kind":"choice","title":"Keep a?","id":"7f4ce4cfc35e","by":"user","path":"map@1/listed@1/each@1/confirm@1","choices":["Yes","No"],"place":{"channel":"test","chat":"user"},"refs":["1"],"session":1,"opened":1798000000.0}},"letters":1}','test:user','','','','answer','');
INSERT INTO "conversations" VALUES('c5bf854b959994042c9d',1,'conditional','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["rule","end"],"children":{"rule@1":{"kind":"choice","route":true,"children":{"asker@1":{"kind":"task","instruction":"","spent":[0,1],"listening":true}}}}},"floor":"conditional@1/rule@1/asker@1","question":"Which colour?","asked_after":2},"runs":1,"events":3,"window":[0]},"letters":1}','test:user','','','','answer','');
INSERT INTO "conversations" VALUES('49444349e5a5c0d798fa',1,'router','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"go","number":1,"frame":{"kind":"sequence","step":0,"order":["router","end"],"children":{"router@1":{"kind":"choice","spent":[0,1],"route":"x","children":{"x@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_913f1f1f8c37b01e","name":"pay","args":{},"request":"82954ca13703","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}}}},"runs":1,"events":5,"window":[0]},"requests":{"82954ca13703":{"kind":"approval","title":"Allow pay?","id":"82954ca13703","path":"router@1/router@1/x@1/call_913f1f1f8c37b01e","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2}','test:user','','','','staff','[["49444349e5a5c0d798fa","82954ca13703","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('020b066c2020e1580421',1,'sleep','test','waiting',1798000000.0,1798000000.0,0,0,1798000002.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"6dd74064e4bae0d786118b9a","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"waits":{"sleep@1/night@1/recall@1":{"until":1798000005.0}},"frame":{"kind":"sequence","step":0,"order":["night","end"],"children":{"night@1":{"kind":"sequence","step":1,"order":["remember","recall"],"children":{"recall@1":{"kind":"function","attachments":[{"id":"6dd74064e4bae0d786118b9a","name":"photo.png","media_type":"image/png","size":10}],"heard":true,"pauses":{"#1":{"trigger":"","until":1798000005.0}},"pausing":"#1"}},"output":{"id":"6dd74064e4bae0d786118b9a","name":"photo.png","media_type":"image/png","size":10}}}},"temp":{"temp:lap":2}},"runs":1,"events":3,"window":[0],"spoke":true},"letters":1,"schedules":{"one":{"name":"remind","data":"Reminder","key":"one","due":1798000002.0}}}','test:user','','Ann','7','sleep','');
INSERT INTO "conversations" VALUES('ed45e2c1e38e699cc21f',1,'trigger','test','waiting',1798000000.0,1798000000.0,0,0,NULL,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"bdee66487d700a7e5fad6ab1","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"waits":{"trigger@1/collect@1":{"trigger":"paid"}},"frame":{"kind":"sequence","step":0,"order":["collect","end"],"children":{"collect@1":{"kind":"function","attachments":[{"id":"bdee66487d700a7e5fad6ab1","name":"photo.png","media_type":"image/png","size":10}],"heard":true,"pauses":{"paid#1":{"trigger":"paid","until":null}},"pausing":"paid#1"}}}},"runs":1,"events":2,"window":[0],"spoke":true},"letters":1}','test:user','','','','trigger','');
INSERT INTO "conversations" VALUES('3dbf487d6ea96e48d79c',1,'file','test','waiting',1798000000.0,1798000000.0,0,0,1798000002.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"86c6118dff3a9365f5e4faa3","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"frame":{"kind":"sequence","step":0,"order":["kept","end"],"children":{"kept@1":{"kind":"sequence","step":1,"order":["remember","reread"],"children":{"reread@1":{"kind":"function","attachments":[{"id":"86c6118dff3a9365f5e4faa3","name":"photo.png","media_type":"image/png","size":10}],"heard":true,"answers":[],"asking":{"prompt":"Ready?","question":"Ready?","type":"boolean","choices":["Yes","No"],"share_contact":false,"request":"12579a3b8289"}}},"output":{"id":"86c6118dff3a9365f5e4faa3","name":"photo.png","media_type":"image/png","size":10}}}},"floor":"file@1/kept@1/reread@1","question":"Ready?","asked":1798000000.0,"asked_after":2,"temp":{"temp:lap":2}},"runs":1,"events":3,"window":[0],"spoke":true},"requests":{"12579a3b8289":{"kind":"choice","title":"Ready?","id":"12579a3b8289","by":"user","path":"file@1/kept@1/reread@1","choices":["Yes","No"],"place":{"channel":"test","chat":"user"},"refs":["1"],"session":1,"opened":1798000000.0}},"letters":1,"schedules":{"one":{"name":"remind","data":"Reminder","key":"one","due":1798000002.0}}}','test:user','','Ann','7','answer','');
INSERT INTO "conversations" VALUES('64a3eff6667ef389af9f',1,'read_back','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"20cd436eda57f77b5c2b4651","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"heard_by":["read_back/hearer/finish_task"],"number":1,"frame":{"kind":"sequence","step":0,"order":["hearer","end"],"children":{"hearer@1":{"kind":"task","instruction":"","spent":[0,1],"read_back":{"values":["blue"],"asked":true},"calls":[{"id":"call_44dff9931acfb20b","name":"finish_task","args":{"result":"blue"}}],"text":""}}},"floor":"read_back@1/hearer@1","question":"I heard:\n\n- blue\n\nIs that right?","asked":1798000000.0,"asked_after":2},"runs":1,"events":4,"window":[0],"spoke":true},"requests":{"fe6b21e4c741":{"kind":"suggestion","title":"Press a button, or type your answer.","id":"fe6b21e4c741","by":"user","choices":["Yes","No"],"says":["Yes","No"],"place":{"channel":"test","chat":"user"},"refs":["2"],"session":1,"opened":1798000000.0,"expires":1798086400.0}},"letters":2}','test:user','','','','answer','');
INSERT INTO "conversations" VALUES('3b6a06a8b47606dadcfd',1,'transfer','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"82a6dba5964fbe876f258e9a","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"frame":{"kind":"sequence","step":0,"order":["front","end"],"children":{"front@1":{"kind":"agent","instruction":"","spent":[0,2],"visits":{"payer":1},"holder":"payer@1","children":{"payer@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_0e6067936cabee93","name":"pay","args":{},"request":"dad396329c35","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}}}},"runs":1,"events":7,"window":[0],"spoke":true},"requests":{"dad396329c35":{"kind":"approval","title":"Allow pay?","id":"dad396329c35","path":"transfer@1/front@1/payer@1/call_0e6067936cabee93","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2}','test:user','','','','staff','[["3b6a06a8b47606dadcfd","dad396329c35","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('2b5971385e5d2bd44029',1,'agent_tool','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"eb2187d30aa366204d90c0b3","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"frame":{"kind":"sequence","step":0,"order":["boss","end"],"children":{"boss@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_f6ad95e2696be850","name":"payer","args":{"request":"Pay."},"checked":true,"schema":"6fc7aa0844631991","input":{"request":"Pay."},"visit":"payer@1","fork":1}],"text":"","visits":{"payer":1},"children":{"payer@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_5532739ddcb0d2ae","name":"pay","args":{},"request":"3dd8df895c78","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}}}},"runs":1,"forks":1,"events":6,"window":[0],"spoke":true},"requests":{"3dd8df895c78":{"kind":"approval","title":"Allow pay?","id":"3dd8df895c78","path":"agent_tool@1/boss@1/payer@1/call_5532739ddcb0d2ae","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2}','test:user','','','','staff','[["2b5971385e5d2bd44029","3dd8df895c78","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('9f38a34c8c206049312b',1,'run_node','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"7b6f1a62d5a4044a29a90200","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"frame":{"kind":"sequence","step":0,"order":["gather","end"],"children":{"gather@1":{"kind":"function","attachments":[{"id":"7b6f1a62d5a4044a29a90200","name":"photo.png","media_type":"image/png","size":10}],"heard":true,"spent":[0,3],"runs":{"asker#1":{"given":"7376b2cbfa0ad26e","input":null,"number":1,"side":0},"payer#1":{"given":"7376b2cbfa0ad26e","input":null,"number":1,"side":1},"items#1":{"given":"7376b2cbfa0ad26e","number":1,"side":2,"output":["a","b"],"exit_loop":false,"change":0}},"changes":[],"state":{},"fork":1,"visits":{"asker":1,"payer":1,"items":1},"children":{"asker@1":{"kind":"task","instruction":"","spent":[0,1],"listening":true},"payer@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_06b094af5aaee001","name":"pay","args":{},"request":"705c482fd227","state":{},"terms":{"args":{},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"c9c1c23f73c451db"}],"text":""}}}}},"floor":"run_node@1/gather@1/asker@1","question":"Which colour?","asked_after":2},"runs":1,"forks":1,"events":8,"window":[0],"spoke":true},"requests":{"705c482fd227":{"kind":"approval","title":"Allow pay?","id":"705c482fd227","path":"run_node@1/gather@1/payer@1/call_06b094af5aaee001","tool":"pay","about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":3}','test:user','','','','answer','[["9f38a34c8c206049312b","705c482fd227","approval",false,1798000000.0]]');
INSERT INTO "conversations" VALUES('4083e3a89c5ea489df43',1,'request_input','test','waiting',1798000000.0,1798000000.0,0,0,1798086400.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"8df187a3bda4d6872751f1a0","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"frame":{"kind":"sequence","step":0,"order":["survey","end"],"children":{"survey@1":{"kind":"function","attachments":[{"id":"8df187a3bda4d6872751f1a0","name":"photo.png","media_type":"image/png","size":10}],"heard":true,"output":null,"route":null,"requests":[{"id":"colour","message":"Which colour?","payload":"","schema":{}},{"id":"sure","message":"Sure?","payload":"","schema":{"type":"boolean"}}],"answers":[],"said":{},"applied":{},"asking":{"prompt":"Which colour?","question":"Which colour?","type":"string","choices":[],"share_contact":false,"request":""}}}},"floor":"request_input@1/survey@1","question":"Which colour?","asked":1798000000.0,"asked_after":1},"runs":1,"events":2,"window":[0],"spoke":true},"letters":1}','test:user','','','','answer','');
INSERT INTO "conversations" VALUES('d8e0e7e9f574a6a20168',1,'mcp','test','waiting',1798000000.0,1798000000.0,0,1,1798000900.0,'{"address":{"channel":"test","account":"","chat":"user","user":"user"},"session":{"status":"waiting","started":1798000000.0,"updated":1798000000.0,"progress":{"message":"blue","attachments":[{"id":"6402e652efa92f8073380b56","name":"photo.png","media_type":"image/png","size":10}],"by_voice":true,"began_by_voice":true,"number":1,"frame":{"kind":"sequence","step":0,"order":["buyer","end"],"children":{"buyer@1":{"kind":"agent","instruction":"","spent":[0,1],"calls":[{"id":"call_70f200d14451cdb5","name":"sell","args":{"item":"tea"},"toolset":"shop","own_name":"sell","request":"2758009a053c","state":{},"terms":{"args":{"item":"tea"},"by":"staff","quorum":1,"approvers":[]},"checked":true,"schema":"9715189e5fe12668"}],"text":""}}}},"runs":1,"events":4,"window":[0],"spoke":true},"requests":{"2758009a053c":{"kind":"approval","title":"Allow sell?","id":"2758009a053c","path":"mcp@1/buyer@1/call_70f200d14451cdb5","tool":"sell","fields":[["item","tea"]],"about":{"text":"Asked by test user user. Not verified.","who":"test user user"},"place":{"channel":"test","chat":"staff"},"refs":["2"],"session":1,"opened":1798000000.0,"remind":1798000900.0,"expires":1798001800.0}},"letters":2}','test:user','','','','staff','[["d8e0e7e9f574a6a20168","2758009a053c","approval",false,1798000000.0]]');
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
INSERT INTO "events" VALUES('23a7a649ea1e26429796',1,1,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"model","in":"task@1/asker@1","message":"Which colour?","data":{"seconds":0.0}}]');
INSERT INTO "events" VALUES('5a9d3f52630e56e7b148',1,3,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"model","in":"approval@1/payer@1","data":{"seconds":0.0,"calls":[{"id":"call_18257c2be487e43d","name":"pay","args":{}}]}},{"kind":"notice","in":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","in":"approval@1/payer@1","data":{"id":"96d4f4093017","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('d943adc300add948b274',1,2,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"model","in":"user_approval@1/payer@1","data":{"seconds":0.0,"calls":[{"id":"call_7a97f93319068d2a","name":"pay","args":{}}]}},{"kind":"request","data":{"id":"3748b66b003a","kind":"approval","by":"user","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('fc9f806564ffec4ec098',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('fc9f806564ffec4ec098',1,1,'[{"kind":"node","time":1798000000.0,"run":1,"in":"question@1/count@1","message":"How many?","data":{"share_contact":false}}]');
INSERT INTO "events" VALUES('eb03da442aaf4d6442da',1,2,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"notice","author":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","in":"tool@1/desk@1/sign@1","data":{"id":"945ef0c063fa","kind":"approval","by":"staff","title":"Allow sign?","tool":"sign","args":{}}}]');
INSERT INTO "events" VALUES('d253be4a13bc1de2aad4',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('d253be4a13bc1de2aad4',1,2,'[{"kind":"node","time":1798000000.0,"run":1,"in":"retry@1/shaky@1","data":{"retrying":"ConnectionError","text":""}},{"kind":"notice","in":"","message":"I''m having technical trouble. I have your message and will answer as soon as I can."}]');
INSERT INTO "events" VALUES('3ad12e83d86c8adfad5c',1,2,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"node","in":"outage@1/unlucky@1","data":{"retrying":"ModelUnavailable","text":"A scripted outage."}},{"kind":"notice","in":"","message":"I''m having technical trouble. I have your message and will answer as soon as I can."}]');
INSERT INTO "events" VALUES('2aa091f0523492ec27c3',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('2aa091f0523492ec27c3',1,6,'[{"kind":"input","time":1798000000.0,"run":1,"branch":"graph.fan.left","forks":["1.0"],"in":"graph@1/fan@1/left@1","data":{"text":"go","role":"user"}},{"kind":"model","message":"Which colour?","data":{"seconds":0.0,"signed":true}},{"kind":"input","branch":"graph.fan.right","forks":["1.1"],"in":"graph@1/fan@1/right@1","data":{"text":"go","role":"user"}},{"kind":"model","data":{"seconds":0.0,"calls":[{"id":"call_c3110a41afa84725","name":"pay","args":{}}]}},{"kind":"notice","branch":"","forks":[],"in":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","branch":"graph.fan.right","forks":["1.1"],"in":"graph@1/fan@1/right@1","data":{"id":"62d7d0cf0cf2","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('665dabbca7ba23ab6f75',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('665dabbca7ba23ab6f75',1,4,'[{"kind":"model","time":1798000000.0,"run":1,"branch":"parallel.sides.one","forks":["1.0"],"in":"parallel@1/sides@1/one@1","message":"Which colour?","data":{"seconds":0.0,"signed":true}},{"kind":"model","branch":"parallel.sides.three","forks":["1.2"],"in":"parallel@1/sides@1/three@1","data":{"seconds":0.0,"calls":[{"id":"call_bd801d3ea71f01e9","name":"pay","args":{}}]}},{"kind":"notice","branch":"","forks":[],"in":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","branch":"parallel.sides.three","forks":["1.2"],"in":"parallel@1/sides@1/three@1","data":{"id":"e49afef0d4b2","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('1a519e94d10fd70f2522',1,1,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"model","in":"loop@1/laps@1/asker@1","message":"Which colour?","data":{"seconds":0.0}}]');
INSERT INTO "events" VALUES('c4c1181528079c479586',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('c4c1181528079c479586',1,2,'[{"kind":"node","time":1798000000.0,"run":1,"in":"map@1/listed@1/items@1","output":["a","b"]},{"kind":"request","branch":"map.listed.each.1","forks":["1.0"],"in":"map@1/listed@1/each@1/confirm@1","data":{"id":"7f4ce4cfc35e","kind":"choice","by":"user","title":"Keep a?","choices":["Yes","No"]}}]');
INSERT INTO "events" VALUES('c5bf854b959994042c9d',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}}]');
INSERT INTO "events" VALUES('c5bf854b959994042c9d',1,2,'[{"kind":"node","time":1798000000.0,"run":1,"in":"conditional@1/rule@1","route":true},{"kind":"model","in":"conditional@1/rule@1/asker@1","message":"Which colour?","data":{"seconds":0.0}}]');
INSERT INTO "events" VALUES('49444349e5a5c0d798fa',1,4,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","data":{"text":"go"}},{"kind":"node","in":"router@1/router@1","route":"x","data":{"seconds":0.0}},{"kind":"model","in":"router@1/router@1/x@1","data":{"seconds":0.0,"calls":[{"id":"call_913f1f1f8c37b01e","name":"pay","args":{}}]}},{"kind":"notice","in":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","in":"router@1/router@1/x@1","data":{"id":"82954ca13703","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('020b066c2020e1580421',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"6dd74064e4bae0d786118b9a","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('020b066c2020e1580421',1,2,'[{"kind":"node","time":1798000000.0,"run":1,"in":"sleep@1/night@1/remember@1","output":{"id":"6dd74064e4bae0d786118b9a","name":"photo.png","media_type":"image/png","size":10},"state":{"user:colour":"blue","app:count":1}},{"kind":"notice","in":"","message":"I''m waiting until 2026-12-23 04:26 UTC, and will carry on then."}]');
INSERT INTO "events" VALUES('ed45e2c1e38e699cc21f',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"bdee66487d700a7e5fad6ab1","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('ed45e2c1e38e699cc21f',1,1,'[{"kind":"notice","time":1798000000.0,"run":1,"message":"I''m waiting to hear from another system (paid), and will write when I do."}]');
INSERT INTO "events" VALUES('3dbf487d6ea96e48d79c',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"86c6118dff3a9365f5e4faa3","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('3dbf487d6ea96e48d79c',1,2,'[{"kind":"node","time":1798000000.0,"run":1,"in":"file@1/kept@1/remember@1","output":{"id":"86c6118dff3a9365f5e4faa3","name":"photo.png","media_type":"image/png","size":10},"state":{"user:colour":"blue","app:count":1}},{"kind":"request","in":"file@1/kept@1/reread@1","data":{"id":"12579a3b8289","kind":"choice","by":"user","title":"Ready?","choices":["Yes","No"]}}]');
INSERT INTO "events" VALUES('64a3eff6667ef389af9f',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"20cd436eda57f77b5c2b4651","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('64a3eff6667ef389af9f',1,3,'[{"kind":"model","time":1798000000.0,"run":1,"in":"read_back@1/hearer@1","data":{"seconds":0.0,"calls":[{"id":"call_44dff9931acfb20b","name":"finish_task","args":{"result":"blue"}}]}},{"kind":"notice","message":"I heard:\n\n- blue\n\nIs that right?","data":{"choices":["Yes","No"]}},{"kind":"request","in":"","data":{"id":"fe6b21e4c741","kind":"suggestion","by":"user","title":"Press a button, or type your answer."}}]');
INSERT INTO "events" VALUES('3b6a06a8b47606dadcfd',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"82a6dba5964fbe876f258e9a","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('3b6a06a8b47606dadcfd',1,1,'[{"kind":"model","time":1798000000.0,"run":1,"in":"transfer@1/front@1","data":{"seconds":0.0,"calls":[{"id":"call_71c15bc3a9177e34","name":"transfer_to_agent","args":{"agent_name":"payer"}}]}}]');
INSERT INTO "events" VALUES('3b6a06a8b47606dadcfd',1,2,'[{"kind":"tool","time":1798000000.0,"run":1,"in":"transfer@1/front@1","data":{"call":"call_71c15bc3a9177e34","tool":"transfer_to_agent","response":{"output":"payer has the conversation."}}}]');
INSERT INTO "events" VALUES('3b6a06a8b47606dadcfd',1,6,'[{"kind":"node","time":1798000000.0,"run":1,"in":"transfer@1/front@1","route":"payer"},{"kind":"model","in":"transfer@1/front@1/payer@1","data":{"seconds":0.0,"calls":[{"id":"call_0e6067936cabee93","name":"pay","args":{}}]}},{"kind":"notice","in":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","in":"transfer@1/front@1/payer@1","data":{"id":"dad396329c35","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('2b5971385e5d2bd44029',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"eb2187d30aa366204d90c0b3","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('2b5971385e5d2bd44029',1,5,'[{"kind":"model","time":1798000000.0,"run":1,"in":"agent_tool@1/boss@1","data":{"seconds":0.0,"calls":[{"id":"call_f6ad95e2696be850","name":"payer","args":{"request":"Pay."}}]}},{"kind":"input","forks":["call1"],"in":"agent_tool@1/boss@1/payer@1","data":{"text":"Your input:\nPay.","files":[{"id":"eb2187d30aa366204d90c0b3","name":"photo.png","media_type":"image/png","size":10}]}},{"kind":"model","data":{"seconds":0.0,"calls":[{"id":"call_5532739ddcb0d2ae","name":"pay","args":{}}]}},{"kind":"notice","forks":[],"in":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","forks":["call1"],"in":"agent_tool@1/boss@1/payer@1","data":{"id":"3dd8df895c78","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}}]');
INSERT INTO "events" VALUES('9f38a34c8c206049312b',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"7b6f1a62d5a4044a29a90200","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('9f38a34c8c206049312b',1,7,'[{"kind":"input","time":1798000000.0,"run":1,"branch":"run_node.gather.asker","forks":["1.0"],"in":"run_node@1/gather@1/asker@1","data":{"text":"Carry out your instruction now."}},{"kind":"model","message":"Which colour?","data":{"seconds":0.0}},{"kind":"input","branch":"run_node.gather.payer","forks":["1.1"],"in":"run_node@1/gather@1/payer@1","data":{"text":"Carry out your instruction now."}},{"kind":"model","data":{"seconds":0.0,"calls":[{"id":"call_06b094af5aaee001","name":"pay","args":{}}]}},{"kind":"notice","branch":"","forks":[],"in":"","message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","branch":"run_node.gather.payer","forks":["1.1"],"in":"run_node@1/gather@1/payer@1","data":{"id":"705c482fd227","kind":"approval","by":"staff","title":"Allow pay?","tool":"pay","args":{}}},{"kind":"node","branch":"run_node.gather.items","forks":["1.2"],"in":"run_node@1/gather@1/items@1","output":["a","b"]}]');
INSERT INTO "events" VALUES('4083e3a89c5ea489df43',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"8df187a3bda4d6872751f1a0","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('4083e3a89c5ea489df43',1,1,'[{"kind":"node","time":1798000000.0,"run":1,"in":"request_input@1/survey@1","message":"Which colour?","data":{"share_contact":false}}]');
INSERT INTO "events" VALUES('d8e0e7e9f574a6a20168',1,0,'[{"kind":"user","time":1798000000.0,"run":1,"author":"user","attachments":[{"id":"6402e652efa92f8073380b56","name":"photo.png","media_type":"image/png","size":10}],"data":{"text":"blue","heard":true}}]');
INSERT INTO "events" VALUES('d8e0e7e9f574a6a20168',1,1,'[{"kind":"model","time":1798000000.0,"run":1,"in":"mcp@1/buyer@1","data":{"seconds":0.0,"calls":[{"id":"call_70f200d14451cdb5","name":"sell","args":{"item":"tea"}}]}}]');
INSERT INTO "events" VALUES('d8e0e7e9f574a6a20168',1,3,'[{"kind":"notice","time":1798000000.0,"run":1,"message":"Our staff are checking this. I''ll write as soon as they decide."},{"kind":"request","in":"mcp@1/buyer@1","data":{"id":"2758009a053c","kind":"approval","by":"staff","title":"Allow sell?","tool":"sell","args":{"item":"tea"}}}]');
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
INSERT INTO "figures" VALUES(1798000000,5559553419575,'outage','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,19757709162009,'read_back','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,29638266729866,'trigger','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,30735612577119,'parallel','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,33543876578298,'graph','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,36144673114202,'map','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,41188388745708,'tool','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,47143789133148,'task','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,48676978928911,'question','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,51472076307053,'agent_tool','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,52075260527286,'mcp','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,64264541571625,'retry','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,81208143645297,'sleep','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,92389369501045,'router','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,100487927820657,'run_node','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,103375396620119,'loop','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,105551911384928,'user_approval','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,109364330090985,'transfer','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,112752126897628,'approval','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,117851676650671,'request_input','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,118169140899172,'conditional','test','conversations','','','',1);
INSERT INTO "figures" VALUES(1798000000,127181257799250,'file','test','conversations','','','',1);
CREATE TABLE files (
    conversation TEXT NOT NULL,
    id TEXT NOT NULL,
    number INTEGER NOT NULL,
    session INTEGER NOT NULL,
    position INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (conversation, id, number)
);
INSERT INTO "files" VALUES('020b066c2020e1580421','6dd74064e4bae0d786118b9a',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('ed45e2c1e38e699cc21f','bdee66487d700a7e5fad6ab1',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('3dbf487d6ea96e48d79c','86c6118dff3a9365f5e4faa3',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('64a3eff6667ef389af9f','20cd436eda57f77b5c2b4651',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('3b6a06a8b47606dadcfd','82a6dba5964fbe876f258e9a',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('2b5971385e5d2bd44029','eb2187d30aa366204d90c0b3',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('9f38a34c8c206049312b','7b6f1a62d5a4044a29a90200',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('4083e3a89c5ea489df43','8df187a3bda4d6872751f1a0',0,1,0,X'89504E470D0A1A0AFF00');
INSERT INTO "files" VALUES('d8e0e7e9f574a6a20168','6402e652efa92f8073380b56',0,1,0,X'89504E470D0A1A0AFF00');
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
INSERT INTO "links" VALUES('10b7445b83c8f2e0f93efcd3ef8e02c3','d943adc300add948b274',1,'{"place":{"channel":"test","chat":"user"},"ref":"1","request":"3748b66b003a","at":1798000000.0}');
INSERT INTO "links" VALUES('44d3a5319ed0e89f17a0bf5ba5ad8ebd','5a9d3f52630e56e7b148',1,'{"place":{"channel":"test","chat":"staff"},"ref":"2","request":"96d4f4093017","at":1798000000.0}');
INSERT INTO "links" VALUES('4b9c16d4048b3567efacfced93fcc117','64a3eff6667ef389af9f',1,'{"place":{"channel":"test","chat":"user"},"ref":"2","request":"fe6b21e4c741","at":1798000000.0}');
CREATE TABLE outbox (
    conversation TEXT NOT NULL,
    number INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, number)
) WITHOUT ROWID;
CREATE TABLE seen (key TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;
INSERT INTO "seen" VALUES('1a4bd8f87bb957c6429a64b1dff4cb6d',1798000000.0);
INSERT INTO "seen" VALUES('1f189b52fc9e8061ae89f5a7c61cb38d',1798000000.0);
INSERT INTO "seen" VALUES('204141f509973c4c50a3662bd1210ba1',1798000000.0);
INSERT INTO "seen" VALUES('2693e71e22bba68e3e59c2347a2a39b3',1798000000.0);
INSERT INTO "seen" VALUES('328a385a0fc187167d649b7ee7737f95',1798000000.0);
INSERT INTO "seen" VALUES('34265e888c54cb47a302e30974136b4a',1798000000.0);
INSERT INTO "seen" VALUES('35a0187d707fbe555783d2d190351ddc',1798000000.0);
INSERT INTO "seen" VALUES('39c426a0e388dc401f3ab36fe6ca88c0',1798000000.0);
INSERT INTO "seen" VALUES('40eae809344d6c2fb53bf02f48ebc475',1798000000.0);
INSERT INTO "seen" VALUES('53086ef3123b79fd07ce04f875247973',1798000000.0);
INSERT INTO "seen" VALUES('5e31816606d88200d5cdd35943361eb6',1798000000.0);
INSERT INTO "seen" VALUES('63cf53cc1b94d9c740e3d9763c47bd17',1798000000.0);
INSERT INTO "seen" VALUES('7a8d4c83ee84c8d0319bb3fd2b348d97',1798000000.0);
INSERT INTO "seen" VALUES('90a5fd70ff46e1a2c15641bbdd35058f',1798000000.0);
INSERT INTO "seen" VALUES('97de033277a3a9b64776e87f56ff8210',1798000000.0);
INSERT INTO "seen" VALUES('a1c2eef5c2315bcad93f64ce81e526a2',1798000000.0);
INSERT INTO "seen" VALUES('a35747f246cac58d1ebbaf71bf2bb78f',1798000000.0);
INSERT INTO "seen" VALUES('c08abd31b8748b040bc8ca583ebcd6be',1798000000.0);
INSERT INTO "seen" VALUES('d7abe1b5107f4d2e834cf460124ce1fe',1798000000.0);
INSERT INTO "seen" VALUES('f7d1672f5b227c208dd6b89b19ec08ce',1798000000.0);
INSERT INTO "seen" VALUES('fbbb95477de377432b6f18241afc4fd7',1798000000.0);
INSERT INTO "seen" VALUES('fbe09b63a4458014eb62db706e56f664',1798000000.0);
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

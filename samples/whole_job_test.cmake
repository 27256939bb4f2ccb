# Runs SAMPLE and the command, PROGRAM, on the same made-up files, and fails unless their rasters
# are the same to the byte.
file(REMOVE by_sample.tif by_command.tif)
file(WRITE national.csv "WKT,level\nPOINT (180100 331100),4\nPOINT (180800 331900),9\n")
file(WRITE national.vrt [[<OGRVRTDataSource><OGRVRTLayer name="national">
  <SrcDataSource>national.csv</SrcDataSource><LayerSRS>EPSG:28992</LayerSRS>
  <Field name="level" type="Real"/></OGRVRTLayer></OGRVRTDataSource>]])
file(WRITE gps.csv "lon,lat,level\n5.743,50.975,6\n5.751,50.970,2\n")
file(WRITE dike.geojson [[{"type": "LineString", "coordinates": [ [5.747, 50.96], [5.748, 50.98] ]}]])
file(WRITE template.vrt [[<VRTDataset rasterXSize="50" rasterYSize="50"><SRS>EPSG:28992</SRS>
  <GeoTransform>180000, 20, 0, 332000, 0, -20</GeoTransform>
  <VRTRasterBand dataType="Byte" band="1"/></VRTDataset>]])

execute_process(COMMAND ${SAMPLE} national.vrt gps.csv template.vrt dike.geojson by_sample.tif
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${PROGRAM} grid national.vrt gps.csv --like template.vrt
                        --barriers dike.geojson --radius 2km -o by_command.tif
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} -E compare_files by_sample.tif by_command.tif
                COMMAND_ERROR_IS_FATAL ANY)
